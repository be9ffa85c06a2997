"""Fetch the S3 jars into FOLDER/jars, as lowlevel has Spark do for a store on S3, but from Maven Central alone."""

import sys
from pathlib import Path

from lowlevel.engines.spark import s3a
from lowlevel.engines.spark.startup import launch

CENTRAL_ONLY = """<ivysettings>
  <settings defaultResolver="central"/>
  <resolvers><ibiblio name="central" m2compatible="true"/></resolvers>
</ivysettings>"""

folder = Path(sys.argv[1]).absolute()
(folder / "ivysettings.xml").write_text(CENTRAL_ONLY)
settings = {"spark.jars.ivy": str(folder), "spark.jars.ivySettings": str(folder / "ivysettings.xml")}
spark = launch.get_session(s3a.with_jars({**settings, "spark.master": "local[1]"}))
if not spark._jvm.org.apache.spark.util.Utils.classIsLoadable("org.apache.hadoop.fs.s3a.S3AFileSystem"):
    sys.exit("Spark started, but without hadoop-aws.")

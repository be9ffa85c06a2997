package lowlevel.check;

import com.palantir.spark.binarystream.data.PortableFile;
import com.palantir.transforms.lang.java.api.ReadOnlyLogicalFileSystem;
import com.palantir.util.syntacticpath.Path;
import com.palantir.util.syntacticpath.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** Local copies of the files in a range. */
final class InputFiles implements ReadOnlyLogicalFileSystem {
    private static final long serialVersionUID = 1L;
    private final Map<Path, PortableFile> files = new TreeMap<>();
    private final transient SparkSession spark;

    InputFiles(Map<String, String> locations, SparkSession spark) {
        locations.forEach((path, location) -> files.put(Paths.get(path), new PortableFile(Paths.get(path), location)));
        this.spark = spark;
    }

    @Override
    public List<Path> listAllFiles() {
        return new ArrayList<>(files.keySet());
    }

    @Override
    public <T> T readFrom(Path path, PortableFile.Reading<T> reading) {
        if (!files.containsKey(path)) {
            throw new NoSuchElementException(path + " is not in this range");
        }
        return files.get(path).processWithThenClose(reading);
    }

    @Override
    public Dataset<PortableFile> filesAsDataset() {
        return spark.createDataset(new ArrayList<>(files.values()), Encoders.javaSerialization(PortableFile.class));
    }
}

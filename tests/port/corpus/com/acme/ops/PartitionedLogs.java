package com.acme.ops;

import com.palantir.foundry.spark.api.DatasetFormatSettings;
import com.palantir.spark.binarystream.data.PortableFile;
import com.palantir.transforms.lang.java.api.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.*;
import java.util.stream.Collectors;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.*;
import org.apache.spark.sql.types.*;

public class PartitionedLogs implements Serializable {
    private static final long serialVersionUID = 42L;
    private static final Pattern LINE = Pattern.compile("^(INFO|WARN|ERROR)\\s+(.*)$");
    private static final StructType SCHEMA = new StructType(new StructField[] {
        StructField.apply("file", DataTypes.StringType, true, Metadata.empty()),
        StructField.apply("n", DataTypes.IntegerType, true, Metadata.empty()),
        StructField.apply("level", DataTypes.StringType, true, Metadata.empty()),
        StructField.apply("text", DataTypes.StringType, true, Metadata.empty())});

    @Compute
    public void compute(@Input("/Drop/logs") FoundryInput logs, @Output("/Acme/Derived/log_levels") FoundryOutput out) {
        FilesModificationType type = logs.asFiles().modificationType();
        boolean incremental = type.equals(FilesModificationType.APPENDED) || FilesModificationType.UNCHANGED == type;
        Dataset<PortableFile> files = logs.asFiles().getFileSystem(incremental ? ReadRange.UNPROCESSED : ReadRange.ENTIRE_VIEW)
                .filesAsDataset()
                .filter((FilterFunction<PortableFile>) f -> f.getLogicalPath().toString().endsWith(".log"))
                .repartition(2);
        Dataset<Row> rows = files.flatMap((FlatMapFunction<PortableFile, Row>) this::parse, Encoders.row(SCHEMA));
        DatasetFormatSettings settings = DatasetFormatSettings.builder()
                .numBuckets(2).addBucketColumns("file").addSortColumns("n").build();
        out.getDataFrameWriter(rows).setFormatSettings(settings).write(incremental ? WriteMode.UPDATE : WriteMode.SNAPSHOT);
    }

    private Iterator<Row> parse(PortableFile file) {
        String name = file.getLogicalPath().getFileName().toString();
        AtomicInteger counter = new AtomicInteger();
        return file.convertToIterator(in -> new BufferedReader(new InputStreamReader(in, StandardCharsets.ISO_8859_1)).lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .map(m -> RowFactory.create(name, counter.incrementAndGet(), m.group(1), m.group(2)))
                .collect(Collectors.toList())
                .iterator());
    }
}

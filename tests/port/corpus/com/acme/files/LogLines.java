package com.acme.files;

import com.palantir.spark.binarystream.data.PortableFile;
import com.palantir.transforms.lang.java.api.*;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.*;

public final class LogLines {
    @Compute
    public void read(@Input("/Drop/logs") FoundryInput logs, @Output("/Acme/Derived/log_lines") FoundryOutput output) {
        Dataset<PortableFile> files = logs.asFiles().getFileSystem().filesAsDataset();
        Dataset<String> lines = files.flatMap((FlatMapFunction<PortableFile, String>) file -> file.convertToIterator(stream -> {
            BufferedReader reader = new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8));
            return reader.lines().skip(1).filter(line -> !line.isEmpty()).iterator();
        }), Encoders.STRING());
        output.getDataFrameWriter(lines.toDF("line")).write();
    }
}

package com.acme.files;

import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import com.palantir.spark.binarystream.data.PortableFile;
import com.palantir.transforms.lang.java.api.*;
import com.palantir.util.syntacticpath.Path;
import com.palantir.util.syntacticpath.Paths;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.*;
import java.util.zip.*;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.*;
import org.apache.spark.sql.types.*;

public final class ZippedCsv {
    private static final StructType SCHEMA = DataTypes.createStructType(new StructField[] {
        DataTypes.createStructField("archive", DataTypes.StringType, true),
        DataTypes.createStructField("entry", DataTypes.StringType, true),
        DataTypes.createStructField("id", DataTypes.IntegerType, true),
        DataTypes.createStructField("name", DataTypes.StringType, true),
    });

    @Compute
    public void compute(
            @Input("/Drop/archives") FoundryInput zips,
            @Output("/Acme/Derived/zipped_rows") FoundryOutput rows,
            @Output("/Acme/Derived/zip_checksums") FoundryOutput checksums) throws IOException {
        ReadRange range = ReadRange.ENTIRE_VIEW;
        WriteMode mode = WriteMode.SNAPSHOT;
        switch (zips.asFiles().modificationType()) {
            case UNCHANGED:
                return;
            case APPENDED: {
                range = ReadRange.UNPROCESSED;
                mode = WriteMode.UPDATE;
                break;
            }
            default:
                // rebuild
        }
        ReadOnlyLogicalFileSystem fs = zips.asFiles().getFileSystem(range);
        rows.getDataFrameWriter(fs.filesAsDataset().flatMap(new Parser(), Encoders.row(SCHEMA))).write(mode);

        WriteOnlyLogicalFileSystem out = checksums.getFileSystem(mode);
        Collection<Path> paths = fs.listAllFiles();
        paths.stream().filter(p -> p.toString().toLowerCase().endsWith(".zip")).forEach(p -> {
            byte[] content = fs.readFrom(p, ByteStreams::toByteArray);
            if (content.length < 4 || content[0] != 'P') {
                return;
            }
            out.writeTo(Paths.get(p + ".sha256"), os -> {
                PrintWriter writer = new PrintWriter(new OutputStreamWriter(os, "UTF-8"));
                writer.printf("%s  %s%n", sha256(content), p.getFileName());
                writer.flush();
            });
        });
    }

    private static String sha256(byte[] content) {
        try {
            StringBuilder hex = new StringBuilder();
            for (byte b : MessageDigest.getInstance("SHA-256").digest(content)) {
                hex.append(String.format("%02x", b));
            }
            return hex.toString();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static final class Parser implements FlatMapFunction<PortableFile, Row> {
        @Override
        public Iterator<Row> call(PortableFile file) {
            return file.processWithThenClose(in -> parse(file.getLogicalPath(), in)).iterator();
        }

        private List<Row> parse(Path archive, InputStream in) throws IOException {
            List<Row> result = new LinkedList<>();
            ZipInputStream zis = new ZipInputStream(in);
            for (ZipEntry e = zis.getNextEntry(); e != null; e = zis.getNextEntry()) {
                if (!e.getName().endsWith(".csv")) continue;
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                byte[] buffer = new byte[8];
                int n;
                while ((n = zis.read(buffer)) > 0) {
                    bytes.write(buffer, 0, n);
                }
                BufferedReader reader = new BufferedReader(new StringReader(bytes.toString(StandardCharsets.UTF_8)));
                String line = reader.readLine(); // header
                while ((line = reader.readLine()) != null) {
                    List<String> cells = Splitter.on(',').trimResults().splitToList(line);
                    result.add(RowFactory.create(archive.toString(), e.getName(), Integer.valueOf(cells.get(0)), cells.get(1)));
                }
            }
            return result;
        }
    }
}

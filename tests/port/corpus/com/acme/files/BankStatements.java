package com.acme.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.acme.util.Incremental;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.ReadOnlyLogicalFileSystem;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.TransformContext;
import com.palantir.transforms.lang.java.api.WriteMode;
import com.palantir.transforms.lang.java.api.WriteOnlyLogicalFileSystem;
import com.palantir.util.syntacticpath.Path;
import com.palantir.util.syntacticpath.Paths;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Parses the bank's gzipped statements into rows, and writes a receipt for each file.
 *
 * <pre>
 * account;kind;amount;reference
 * DE01;C;12,50;"Invoice; March"
 * </pre>
 */
public final class BankStatements {
    private static final Logger log = LoggerFactory.getLogger(BankStatements.class);

    private static final char SEPARATOR = ';';
    private static final char QUOTE = '"';
    private static final String CREDIT = "C";
    private static final String DEBIT = "D";

    private static final StructType SCHEMA = new StructType()
            .add("file", DataTypes.StringType)
            .add("line", DataTypes.IntegerType)
            .add("account", DataTypes.StringType)
            .add("cents", DataTypes.LongType)
            .add("reference", DataTypes.StringType);

    @Compute
    public void parse(
            TransformContext ctx,
            @Input("/Drop/statements") FoundryInput statements,
            @Output("/Acme/Derived/bookings") FoundryOutput bookings,
            @Output("/Acme/Derived/receipts") FoundryOutput receipts) {
        ReadRange range = Incremental.rangeFor(statements.asFiles().modificationType());
        WriteMode mode = Incremental.modeFor(range);
        ReadOnlyLogicalFileSystem files = statements.asFiles().getFileSystem(range);
        WriteOnlyLogicalFileSystem receiptFiles = receipts.getFileSystem(mode);

        List<Row> rows = new ArrayList<>();
        for (Path path : files.listAllFiles()) {
            List<Row> parsed = files.readFrom(path, stream -> parseFile(path.toString(), stream));
            writeReceipt(receiptFiles, path, parsed);
            rows.addAll(parsed);
        }
        bookings.getDataFrameWriter(ctx.sparkSession().createDataFrame(rows, SCHEMA)).write(mode);
    }

    private static List<Row> parseFile(String name, InputStream stream) {
        List<Row> rows = new ArrayList<>();
        try (InputStream unpacked = new GZIPInputStream(stream);
                BufferedReader reader = new BufferedReader(new InputStreamReader(unpacked, UTF_8))) {
            reader.readLine(); // the header
            int number = 1;
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                number++;
                if (line.trim().isEmpty() || line.startsWith("#")) {
                    continue;
                }
                List<String> fields = splitLine(line);
                try {
                    long cents = sign(fields.get(1)) * toCents(fields.get(2));
                    rows.add(RowFactory.create(name, number, fields.get(0), cents, fields.get(fields.size() - 1)));
                } catch (IllegalArgumentException e) {
                    log.debug("Skipping line {} of {}: {}", number, name, e.getMessage(), e);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    /** Splits on the separator, except between quotes. */
    private static List<String> splitLine(String line) {
        List<String> fields = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < line.length(); i++) {
            char c = line.charAt(i);
            switch (c) {
                case QUOTE:
                    quoted = !quoted;
                    break;
                case SEPARATOR:
                    if (!quoted) {
                        fields.add(field.toString());
                        field.setLength(0);
                        break;
                    }
                    // inside quotes it is text like any other
                default:
                    field.append(c);
            }
        }
        fields.add(field.toString());
        return fields;
    }

    private static int sign(String kind) {
        switch (kind) {
            case CREDIT:
                return 1;
            case DEBIT:
                return -1;
            default:
                throw new IllegalArgumentException("Unknown kind '" + kind + "'");
        }
    }

    private static long toCents(String amount) {
        return Math.round(Double.parseDouble(amount.replace(".", "").replace(',', '.')) * 100);
    }

    private static void writeReceipt(WriteOnlyLogicalFileSystem files, Path statement, List<Row> rows) {
        Map<String, Long> balances = new TreeMap<>();
        for (Row row : rows) {
            balances.merge(row.getString(2), row.getLong(3), Long::sum);
        }
        files.writeTo(Paths.get(statement + ".txt"), stream -> {
            try (BufferedWriter writer = new BufferedWriter(new OutputStreamWriter(stream, UTF_8))) {
                writer.write(rows.size() + " bookings");
                writer.newLine();
                for (Map.Entry<String, Long> balance : balances.entrySet()) {
                    long cents = balance.getValue();
                    writer.write(String.format("%-6s %5d.%02d%n", balance.getKey(), cents / 100, Math.abs(cents % 100)));
                }
            }
        });
    }
}

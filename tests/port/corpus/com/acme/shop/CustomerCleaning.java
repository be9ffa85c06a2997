package com.acme.shop;

import static org.apache.spark.sql.functions.callUDF;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.initcap;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.lower;
import static org.apache.spark.sql.functions.regexp_extract;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.trim;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import com.acme.util.Datasets;
import com.acme.util.Frames;
import com.acme.util.Incremental;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.TransformContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cleans the CRM export.
 *
 * <p>The export is typed in by hand, so every text column is suspect.
 */
public final class CustomerCleaning {

    private static final Logger log = LoggerFactory.getLogger(CustomerCleaning.class);

    private static final String EMAIL_PATTERN = "^[\\w.+-]+@([\\w-]+\\.)+[a-z]{2,}$";
    private static final Pattern EXTENSION = Pattern.compile("(?i)\\s*(?:x|ext\\.?)\\s*(?<digits>\\d+)$");

    /** What people type when they have nothing to type. */
    private static final List<String> BLANKS = ImmutableList.of("", "n/a", "none", "-");

    private static final Map<String, String> DIAL_CODES = ImmutableMap.<String, String>builder()
            .put("US", "1")
            .put("GB", "44") // not "UK"
            .put("DE", "49")
            .put("KR", "82")
            .build();

    private static final Map<String, String> RENAMES = ImmutableMap.of(
            "first_name", "given_name",
            "last_name", "family_name");

    private static final UserDefinedFunction FULL_NAME = udf(
            (UDF2<String, String, String>) (first, last) -> last + ", " + first, DataTypes.StringType);

    @Compute
    public void clean(
            TransformContext ctx,
            @Input(Datasets.CUSTOMERS) FoundryInput customers,
            @Output("/Acme/Derived/clean_customers") FoundryOutput cleaned) {
        ctx.sparkSession().udf().register(
                "normalisePhone", (UDF2<String, String, String>) CustomerCleaning::normalisePhone, DataTypes.StringType);
        ctx.sparkSession().udf().register("maskEmail", (UDF1<String, String>) email -> {
            if (email == null || !email.contains("@")) {
                return null;
            }
            int at = email.indexOf('@');
            return email.charAt(0) + "*".repeat(Math.max(at - 1, 0)) + email.substring(at);
        }, DataTypes.StringType);

        ReadRange range = Incremental.rangeFor(customers);
        log.info("Reading {} of {}", range, Datasets.CUSTOMERS);

        Dataset<Row> df = customers.asDataFrame().readForRange(range);
        df = blanksToNull(df);
        df = cleanNames(df);
        df = cleanEmail(df);
        df = df.withColumn("phone", callUDF("normalisePhone", col("phone"), col("country")));
        df = df.na().drop(new String[] {"customer_id"});
        df = Frames.rename(df, RENAMES);

        cleaned.getDataFrameWriter(df).write(Incremental.modeFor(range));
    }

    private static Dataset<Row> blanksToNull(Dataset<Row> df) {
        for (StructField field : df.schema().fields()) {
            if (!field.dataType().equals(DataTypes.StringType)) {
                continue;
            }
            Column value = trim(col(field.name()));
            df = df.withColumn(field.name(), when(lower(value).isin(BLANKS.toArray()), lit(null)).otherwise(value));
        }
        return df;
    }

    private static Dataset<Row> cleanNames(Dataset<Row> df) {
        for (String name : new String[] {"first_name", "last_name"}) {
            df = df.withColumn(name, initcap(regexp_replace(col(name), "\\s+", " ")));
        }
        return df.withColumn("sort_name", FULL_NAME.apply(col("first_name"), col("last_name")));
    }

    private static Dataset<Row> cleanEmail(Dataset<Row> df) {
        Column email = trim(lower(col("email")), "<>");
        return df
                .withColumn("email", when(email.rlike(EMAIL_PATTERN), email))
                .withColumn("domain", regexp_extract(col("email"), "@(.+)$", 1))
                .withColumn("masked_email", callUDF("maskEmail", col("email")));
    }

    /**
     * Formats a number the E.164 way, keeping any extension.
     *
     * @param raw the number as typed, or null
     * @param country an ISO code, or null
     */
    static String normalisePhone(String raw, String country) {
        if (Strings.isNullOrEmpty(raw)) {
            return null;
        }
        String extension = "";
        Matcher matcher = EXTENSION.matcher(raw);
        if (matcher.find()) {
            extension = ";ext=" + matcher.group("digits");
            raw = matcher.replaceFirst("");
        }

        StringBuilder digits = new StringBuilder();
        for (char c : raw.toCharArray()) {
            if (c >= '0' && c <= '9') {
                digits.append(c);
            }
        }
        if (digits.length() < 7) {
            return null; // too short to dial
        }
        if (raw.trim().startsWith("+")) {
            return "+" + digits + extension;
        }

        String code = country == null ? null : DIAL_CODES.get(country.toUpperCase(Locale.ROOT));
        String national = digits.toString().replaceFirst("^0+", "");
        return String.format("+%s%s%s", code != null ? code : "?", national, extension);
    }
}

package com.fleet.trips;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fleet.manual.Totals;
import com.fleet.util.Days;
import com.palantir.transforms.lang.java.testing.api.SparkSessionExtension;
import org.apache.spark.sql.*;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class SummaryTest {
    @RegisterExtension
    static SparkSessionExtension spark = new SparkSessionExtension();

    private Summary summary;
    private Dataset<Row> trips;

    @BeforeEach
    void load() {
        summary = new Summary();
        trips = spark.get().read().option("header", true).option("inferSchema", true).csv("src/test/resources/trips.csv");
    }

    @Test
    void namesEveryDriver() {
        Dataset<Row> clean = summary.clean(trips);
        assertThat(clean.columns()).hasSize(4).contains("driver");
        assertThat(clean.select("driver").as(Encoders.STRING()).collectAsList())
                .containsExactlyInAnyOrder("ANN", "nobody", "BO", "ANN");
        assertThat(new Totals().run(clean).collectAsList()).containsExactly(RowFactory.create(4215L, 0L));
    }

    @Test
    void explainsABadDay() {
        assertThatThrownBy(() -> Days.parse("x")).isInstanceOf(IllegalArgumentException.class).hasMessageContaining("day: x");
        assertThrows(NullPointerException.class, () -> Days.endOfMonth(null));
    }
}

package com.fleet.manual;

import com.palantir.foundry.spark.api.DatasetFormatSettings;
import com.palantir.transforms.lang.java.api.*;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

public final class perDepot {
    private final String depot;

    public perDepot(String depot) {
        this.depot = depot;
    }

    @Compute
    public void run(FoundryInput allTrips, FoundryOutput out) {
        String wanted = depot;
        Dataset<Row> own = allTrips.asDataFrame().read().filter(trip -> wanted.equals(trip.getAs("depot")));
        out.getDataFrameWriter(own).setFormatSettings(DatasetFormatSettings.builder().format("soho").build()).write();
    }
}

package com.fleet;

import com.fleet.manual.perDepot;
import com.fleet.manual.Totals;
import com.palantir.transforms.lang.java.api.HighLevelTransform;
import com.palantir.transforms.lang.java.api.LowLevelTransform;
import com.palantir.transforms.lang.java.api.Pipeline;
import com.palantir.transforms.lang.java.api.PipelineDefiner;
import java.util.Arrays;

public final class FleetPipeline implements PipelineDefiner {
    @Override
    public void define(Pipeline pipeline) {
        pipeline.autoBindFromPackage("com.fleet");
        for (String depot : Arrays.asList("N", "S")) {
            pipeline.register(LowLevelTransform.builder()
                    .computeFunctionInstance(new perDepot(depot))
                    .putParameterToInputAlias("allTrips", "/Fleet/clean")
                    .putParameterToOutputAlias("out", "/Fleet/depot_" + depot)
                    .transformProfiles("DRIVER_MEMORY_MEDIUM")
                    .build());
        }
        Totals totals = new Totals();
        pipeline.register(HighLevelTransform.builder()
                .computeFunctionInstance(totals)
                .putParameterToInputAlias("in", "/Fleet/clean")
                .returnedAlias("/Fleet/totals")
                .build());
    }
}

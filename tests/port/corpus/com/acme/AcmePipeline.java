package com.acme;

import com.acme.manual.CountryExtract;
import com.acme.manual.RowCount;
import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.HighLevelTransform;
import com.palantir.transforms.lang.java.api.LowLevelTransform;
import com.palantir.transforms.lang.java.api.Pipeline;
import com.palantir.transforms.lang.java.api.PipelineDefiner;
import java.util.Arrays;

public final class AcmePipeline implements PipelineDefiner {
    @Override
    public void define(Pipeline pipeline) {
        pipeline.autoBindFromPackage("com.acme.shop");
        pipeline.autoBindFromPackage("com.acme.plant");
        pipeline.autoBindFromPackage("com.acme.web");
        pipeline.autoBindFromPackage("com.acme.files");

        for (String country : Arrays.asList("US", "DE")) {
            LowLevelTransform extract = LowLevelTransform.builder()
                    .computeFunctionInstance(new CountryExtract(country))
                    .putParameterToInputAlias("allCustomers", Datasets.CUSTOMERS)
                    .putParameterToOutputAlias("localCustomers", Datasets.OUT + "customers_" + country.toLowerCase())
                    .ignoreIncrementalDeletes(country.equals("US"))
                    .build();
            pipeline.register(extract);
        }

        pipeline.register(HighLevelTransform.builder()
                .computeFunctionInstance(new RowCount())
                .putParameterToInputAlias("sourceRows", Datasets.CLICKS)
                .returnedAlias(Datasets.OUT + "click_count")
                .build());
    }
}

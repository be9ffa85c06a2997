package com.acme.web;

import com.acme.util.Datasets;
import com.palantir.transforms.lang.java.api.*;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.*;

public final class BotTraffic extends AppendOnlyTransform {
    private final Function<String, Column> mentions = word -> functions.lower(functions.col("user_agent")).contains(word);

    @Compute
    public void compute(@Input(Datasets.CLICKS) FoundryInput clicks, @Output("/Acme/Derived/bot_traffic") FoundryOutput bots) {
        run(clicks, bots);
    }

    @Override
    protected Dataset<Row> apply(Dataset<Row> clicks) {
        Column isBot = Stream.of("bot", "crawler", "curl").map(mentions).reduce(Column::or).orElse(functions.lit(false));
        return super.apply(clicks).where(isBot.or(clicks.col("url").startsWith("/robots")));
    }
}

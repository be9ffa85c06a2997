package lowlevel.check;

import com.palantir.foundry.spark.api.DatasetFormatSettings;
import com.palantir.transforms.lang.java.api.DataFrameModificationType;
import com.palantir.transforms.lang.java.api.FilesModificationType;
import com.palantir.transforms.lang.java.api.FoundryDataFrame;
import com.palantir.transforms.lang.java.api.FoundryFiles;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.ReadOnlyLogicalFileSystem;
import com.palantir.transforms.lang.java.api.ReadRange;
import com.palantir.transforms.lang.java.api.TransformContext;
import com.palantir.transforms.lang.java.api.WriteMode;
import com.palantir.transforms.lang.java.api.WriteOnlyLogicalFileSystem;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One run of a Java transform. It knows no rule: every question and every write goes to the Python runtime. */
public final class Job {
    private BiFunction<String, List<Object>, Object> runtime;

    public void run(Binding binding, BiFunction<String, List<Object>, Object> runtime) throws Throwable {
        this.runtime = runtime;
        Object[] arguments = Arrays.stream(binding.method.getParameters()).map(this::argument).toArray();
        Object result;
        try {
            binding.method.setAccessible(true);
            result = binding.method.invoke(binding.instance, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        if (binding.outputs().containsKey(Binding.RETURNED)) {
            new Out(Binding.RETURNED).getDataFrameWriter(((Dataset<?>) result).toDF()).write();
        }
    }

    private Object argument(Parameter parameter) {
        Class<?> type = parameter.getType();
        if (type == TransformContext.class) {
            return new Context();
        }
        if (type == FoundryOutput.class) {
            return new Out(parameter.getName());
        }
        FoundryInput input = new In(parameter.getName());
        return type == FoundryInput.class ? input : input.asDataFrame().read();
    }

    @SuppressWarnings("unchecked")
    private <T> T ask(String question, Object... arguments) {
        return (T) runtime.apply(question, Arrays.asList(arguments));
    }

    private final class Context implements TransformContext {
        @Override
        public Map<String, Object> parameters() {
            return ask("parameters");
        }

        @Override
        public SparkSession sparkSession() {
            return ask("session");
        }
    }

    private final class In implements FoundryInput {
        private final String name;

        In(String name) {
            this.name = name;
        }

        @Override
        public FoundryDataFrame asDataFrame() {
            return new FoundryDataFrame() {
                @Override
                public DataFrameModificationType modificationType() {
                    return DataFrameModificationType.valueOf(ask("table_type", name));
                }

                @Override
                public Dataset<Row> readForRange(ReadRange range) {
                    return ask("read_table", name, range.name());
                }
            };
        }

        @Override
        public FoundryFiles asFiles() {
            return new FoundryFiles() {
                @Override
                public FilesModificationType modificationType() {
                    return FilesModificationType.valueOf(ask("files_type", name));
                }

                @Override
                public ReadOnlyLogicalFileSystem getFileSystem(ReadRange range) {
                    return new InputFiles(ask("read_files", name, range.name()), ask("session"));
                }
            };
        }
    }

    private final class Out implements FoundryOutput {
        private final String name;

        Out(String name) {
            this.name = name;
        }

        @Override
        public DataFrameWriter getDataFrameWriter(Dataset<Row> frame) {
            return new DataFrameWriter() {
                private List<List<Object>> layout = List.of();

                @Override
                public DataFrameWriter setFormatSettings(DatasetFormatSettings settings) {
                    layout = settings.calls();
                    return this;
                }

                @Override
                public void write(WriteMode mode) {
                    ask("write_table", name, frame, layout, mode.name());
                }
            };
        }

        @Override
        public WriteOnlyLogicalFileSystem getFileSystem(WriteMode mode) {
            return new OutputFiles(ask("write_files", name, mode.name()));
        }
    }
}

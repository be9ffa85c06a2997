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
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * One run of a Java transform. It knows no rule: every question and every write goes to the Python runtime.
 *
 * <p>The transform runs on a thread of its own and Python fetches its questions, so that no second server is needed.
 */
public final class Job {
    private final BlockingQueue<List<Object>> questions = new LinkedBlockingQueue<>();
    private final BlockingQueue<Optional<Object>> answers = new LinkedBlockingQueue<>();
    private volatile Throwable failure;
    private Thread thread;

    public void start(Binding binding) {
        thread = new Thread(() -> {
            try {
                run(binding);
            } catch (InvocationTargetException e) {
                failure = e.getCause();
            } catch (Throwable e) {
                failure = e;
            }
            questions.add(List.of());
        });
        thread.setContextClassLoader(getClass().getClassLoader());
        thread.setDaemon(true);
        thread.start();
    }

    /** The name and the arguments of the next question, or an empty list once the transform has returned. */
    public List<Object> next() throws Throwable {
        List<Object> question = questions.take();
        if (failure != null) {
            throw failure;
        }
        return question;
    }

    public void answer(Object answer) {
        answers.add(Optional.ofNullable(answer));
    }

    public void stop() {
        thread.interrupt();
    }

    private void run(Binding binding) throws ReflectiveOperationException {
        // Some expressions take their settings from the thread's session, and not from their frame's.
        SparkSession.setActiveSession(new Context().sparkSession());
        Object[] arguments = Arrays.stream(binding.method.getParameters()).map(this::argument).toArray();
        binding.method.setAccessible(true);
        Object result = binding.method.invoke(binding.instance, arguments);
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
    private synchronized <T> T ask(Object... question) {
        questions.add(Arrays.asList(question));
        try {
            return (T) answers.take().orElse(null);
        } catch (InterruptedException e) {
            // An error, so that no `catch (Exception e)` carries on with a job that Python has given up.
            throw new AssertionError("The job was stopped", e);
        }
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

package lowlevel.check;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.IncrementalOptions;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.UseIncrementalOptions;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A compute method, and the dataset behind each of its parameters. */
public final class Binding {
    /** The key, among the outputs, of the frame that a high-level transform returns. */
    public static final String RETURNED = "return";

    private final Map<String, String> inputs = new LinkedHashMap<>();
    private final Map<String, String> outputs = new LinkedHashMap<>();
    private final List<String> options = new ArrayList<>();
    Object instance;
    Method method;

    static Optional<Method> computeMethod(Class<?> type) {
        return Arrays.stream(type.getMethods()).filter(m -> m.isAnnotationPresent(Compute.class)).findFirst();
    }

    /** Reads the datasets from a method's annotations. There are none if it is meant to be registered by hand. */
    static Binding annotated(Method method) {
        Binding binding = new Binding();
        for (Parameter parameter : method.getParameters()) {
            if (parameter.isAnnotationPresent(Input.class)) {
                binding.inputs.put(parameter.getName(), parameter.getAnnotation(Input.class).value());
            } else if (parameter.isAnnotationPresent(Output.class)) {
                binding.outputs.put(parameter.getName(), parameter.getAnnotation(Output.class).value());
            }
        }
        if (method.isAnnotationPresent(Output.class)) {
            binding.outputs.put(RETURNED, method.getAnnotation(Output.class).value());
        }
        return binding;
    }

    public void computeWith(Object instance) {
        this.instance = instance;
        method = computeMethod(instance.getClass()).orElseThrow(
                () -> new IllegalArgumentException(instance.getClass().getName() + " has no public @Compute method"));
        UseIncrementalOptions declared = method.isAnnotationPresent(UseIncrementalOptions.class)
                ? method.getAnnotation(UseIncrementalOptions.class)
                : instance.getClass().getAnnotation(UseIncrementalOptions.class);
        if (declared != null) {
            Arrays.stream(declared.value()).forEach(option -> setOption(option, true));
        }
    }

    public void setOption(IncrementalOptions option, boolean on) {
        options.remove(option.name());
        if (on) {
            options.add(option.name());
        }
    }

    public Binding copy() {
        Binding copy = new Binding();
        copy.inputs.putAll(inputs);
        copy.outputs.putAll(outputs);
        copy.options.addAll(options);
        copy.instance = instance;
        copy.method = method;
        return copy;
    }

    public String name() {
        return instance.getClass().getName();
    }

    public Map<String, String> inputs() {
        return inputs;
    }

    public Map<String, String> outputs() {
        return outputs;
    }

    public List<String> options() {
        return options;
    }
}

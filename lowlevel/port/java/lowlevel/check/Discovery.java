package lowlevel.check;

import com.palantir.transforms.lang.java.api.Pipeline;
import com.palantir.transforms.lang.java.api.PipelineDefiner;
import com.palantir.transforms.lang.java.api.Transform;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds every transform among compiled classes: the annotated ones, and those that a definer registers. */
public final class Discovery implements Pipeline {
    private final List<Binding> found = new ArrayList<>();

    public void search(String className) throws ReflectiveOperationException {
        Class<?> type = Class.forName(className, false, getClass().getClassLoader());
        if (Modifier.isAbstract(type.getModifiers())) {
            return;
        }
        if (PipelineDefiner.class.isAssignableFrom(type)) {
            ((PipelineDefiner) create(type)).define(this);
        }
        Optional<Binding> binding = Binding.computeMethod(type).map(Binding::annotated);
        if (binding.isPresent() && !binding.get().outputs().isEmpty()) {
            binding.get().computeWith(create(type));
            found.add(binding.get());
        }
    }

    public List<Binding> found() {
        return found;
    }

    @Override
    public void register(Transform transform) {
        found.add(transform.binding());
    }

    @Override
    public void autoBindFromPackage(String name) {
        // The search takes in every annotated class, bound or not.
    }

    private static Object create(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }
}

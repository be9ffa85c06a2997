package lowlevel.check;

import java.util.Collection;

/** What the builders of both levels share. */
public abstract class TransformBuilder<B> {
    protected final Binding binding = new Binding();

    protected abstract B self();

    public B computeFunctionInstance(Object instance) {
        binding.computeWith(instance);
        return self();
    }

    public B putParameterToInputAlias(String parameter, String path) {
        binding.inputs().put(parameter, path);
        return self();
    }

    // Profiles size a cluster. A check runs both versions in one session, so they have nothing to set.
    public B transformProfiles(String... names) {
        return self();
    }

    public B transformProfiles(Collection<String> names) {
        return self();
    }
}

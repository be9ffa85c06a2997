package recipes;

import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.ReadOnlyLogicalFileSystem;
import com.palantir.transforms.lang.java.api.WriteOnlyLogicalFileSystem;
import com.palantir.util.syntacticpath.Path;

/** Copies the files that are new. After a file was replaced or deleted, copies all of them afresh. */
public final class CopyFiles {
    @Compute
    public void compute(
            @Input("/Raw/exports") FoundryInput exports,
            @Output("/Clean/copied_files") FoundryOutput output) {
        boolean incremental = Ranges.onlyAddedFiles(exports.asFiles().modificationType());
        ReadOnlyLogicalFileSystem source = exports.asFiles().getFileSystem(Ranges.range(incremental));
        WriteOnlyLogicalFileSystem target = output.getFileSystem(Ranges.mode(incremental));
        for (Path path : source.listAllFiles()) {
            target.writeTo(path, copy -> source.readFrom(path, original -> original.transferTo(copy)));
        }
    }
}

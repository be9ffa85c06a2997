package recipes;

import com.palantir.spark.binarystream.data.PortableFile;
import com.palantir.transforms.lang.java.api.Compute;
import com.palantir.transforms.lang.java.api.FoundryInput;
import com.palantir.transforms.lang.java.api.FoundryOutput;
import com.palantir.transforms.lang.java.api.Input;
import com.palantir.transforms.lang.java.api.Output;
import com.palantir.transforms.lang.java.api.ReadOnlyLogicalFileSystem;
import com.palantir.transforms.lang.java.api.WriteOnlyLogicalFileSystem;
import com.palantir.util.syntacticpath.Paths;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.spark.api.java.function.ForeachFunction;

/** Unzips new archives in parallel, on Spark's executors. */
public final class Unzip {
    @Compute
    public void compute(
            @Input("/Raw/archives") FoundryInput archives,
            @Output("/Clean/unzipped") FoundryOutput output) {
        boolean incremental = Ranges.onlyAddedFiles(archives.asFiles().modificationType());
        ReadOnlyLogicalFileSystem source = archives.asFiles().getFileSystem(Ranges.range(incremental));
        WriteOnlyLogicalFileSystem target = output.getFileSystem(Ranges.mode(incremental));
        source.filesAsDataset().foreach((ForeachFunction<PortableFile>) file -> file.processWithThenClose(stream -> {
            // A folder for each archive, since two may hold an entry of one name.
            extract(stream, file.getLogicalPath().toString(), target);
            return null;
        }));
    }

    private static void extract(InputStream stream, String folder, WriteOnlyLogicalFileSystem target)
            throws IOException {
        try (ZipInputStream archive = new ZipInputStream(stream)) {
            ZipEntry entry;
            while ((entry = archive.getNextEntry()) != null) {
                if (!entry.isDirectory()) {
                    target.writeTo(Paths.get(folder + "/" + entry.getName()), unpacked -> archive.transferTo(unpacked));
                }
            }
        }
    }
}

package lowlevel.check;

import com.palantir.transforms.lang.java.api.WriteOnlyLogicalFileSystem;
import com.palantir.util.syntacticpath.Path;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.UUID;

/** A local folder in which each write leaves ID.data and ID.path, for Python to pass on once the job has run. */
final class OutputFiles implements WriteOnlyLogicalFileSystem {
    private static final long serialVersionUID = 1L;
    private final String folder;

    OutputFiles(String folder) {
        this.folder = folder;
    }

    @Override
    public void writeTo(Path path, Writing writing) {
        UUID id = UUID.randomUUID();
        try (OutputStream stream = Files.newOutputStream(new File(folder, id + ".data").toPath())) {
            writing.accept(stream);
            Files.writeString(new File(folder, id + ".path").toPath(), path.toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

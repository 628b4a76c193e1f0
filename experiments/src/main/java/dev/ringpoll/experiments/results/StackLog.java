package dev.ringpoll.experiments.results;

import dev.ringpoll.experiments.profile.Stacks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The stored stacks of a profiled run. */
public final class StackLog {
    /** How many samples the run's stacks hold; absent if it was not profiled. */
    public static final String SAMPLES = "profile_samples";

    private StackLog() {}

    public static Stacks read(Path folder, Run run) throws IOException {
        Path file = file(folder, run.number());
        if (!Files.isRegularFile(file)) {
            throw new ResultFolderException(file, "is missing; copy the whole result folder");
        }
        try (InputStream gzip = Files.newInputStream(file)) {
            return Stacks.decompress(gzip);
        } catch (IOException e) {
            throw new ResultFolderException(file, "is cut short or damaged; restore it from a copy");
        }
    }

    static Path file(Path folder, int run) {
        return folder.resolve("stacks", String.format(Locale.ROOT, "%05d.folded.gz", run));
    }
}

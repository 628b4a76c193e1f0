package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.files.RandomReads;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/** The main class of a file trial's process. Arguments: the file, the seed, then settings. */
public final class FilesChild {
    private FilesChild() {}

    public static void main(String[] arguments) throws IOException {
        ControlChannel.dieOnAnyFailure();
        Settings settings = Settings.fromArguments(Arrays.copyOfRange(arguments, 2, arguments.length));
        RandomReads reads = RandomReads.start(Path.of(arguments[0]), settings, Long.parseLong(arguments[1]));
        ControlChannel.answerUntilOrphaned(() -> SelfDrivenSubject.makeReport(reads::completed, reads::counters));
    }
}

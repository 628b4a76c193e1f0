package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.cli.Settings;
import dev.ringpoll.experiments.files.RandomReads;
import dev.ringpoll.experiments.host.Kernel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The main class of a file trial's process. Arguments: the file, the seed, then settings. */
public final class FilesChild {
    private FilesChild() {}

    public static void main(String[] arguments) throws IOException {
        ControlChannel.dieOnAnyFailure();
        Settings settings = Settings.fromArguments(Arrays.copyOfRange(arguments, 2, arguments.length));
        RandomReads reads = RandomReads.start(Path.of(arguments[0]), settings, Long.parseLong(arguments[1]));
        ControlChannel.answerUntilOrphaned(() -> {
            // The reads never pause, so these three are taken together, here, and not from outside.
            long cpuNanos = Kernel.processCpuNanos(0);
            long requests = reads.completed();
            long nanos = System.nanoTime();
            Map<String, Long> counters = new HashMap<>(reads.counters());
            counters.putAll(Map.of("requests", requests, "cpu_nanos", cpuNanos, "nanos", nanos));
            return counters;
        });
    }
}

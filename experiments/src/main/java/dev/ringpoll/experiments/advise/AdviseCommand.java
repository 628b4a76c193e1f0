package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.model.Sizes;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "advise", description = "Ring and pool sizes and a buffer policy for a workload, with the evidence.")
public final class AdviseCommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "--connections", required = true, paramLabel = "N", description = "Open connections, in all.")
    String connections = "";

    @Option(
            names = "--payload",
            paramLabel = "SIZE",
            description = "Bytes in a typical message (default: ${DEFAULT-VALUE}).")
    String payload = "128";

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Requests a second at the peak, in all (default: as many as the connections can make).")
    @Nullable
    String rate;

    @Option(
            names = "--processors",
            paramLabel = "N",
            description = "Processors, each with a ring (default: ${DEFAULT-VALUE}).")
    String processors = "1";

    @Option(
            names = "--results",
            paramLabel = "DIR",
            description = "A folder from `run buffers rings`, in place of the runs that come with ringpoll.")
    @Nullable
    Path results;

    @Override
    public Integer call() throws IOException, URISyntaxException {
        var workload = new Traffic(
                within("--connections", Sizes.parseCount(connections), 100_000_000),
                within("--payload", Sizes.parseBytes(payload), 1 << 30),
                rate == null ? Traffic.SATURATED : within("--rate", Sizes.parseCount(rate), 1_000_000_000),
                (int) within("--processors", Sizes.parseCount(processors), 1024));
        List<String> lines = results == null
                ? fromBuiltInRuns(workload)
                : new Advice(Results.read(results), results.toString(), workload).lines();
        var out = Objects.requireNonNull(spec).commandLine().getOut();
        // A folder from elsewhere must not be able to send the terminal escape sequences.
        lines.forEach(line -> out.println(line.replaceAll("\\p{Cc}", " ")));
        out.flush();
        return 0;
    }

    private static List<String> fromBuiltInRuns(Traffic workload) throws IOException, URISyntaxException {
        Path code = Path.of(AdviseCommand.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (FileSystem jar = Files.isDirectory(code) ? null : FileSystems.newFileSystem(code)) {
            Path folder = jar == null ? code.resolve(Results.STORED_RUN) : jar.getPath(Results.STORED_RUN);
            return new Advice(
                            Results.read(folder).withoutLatencies(),
                            "the folder " + Results.STORED_RUN + " that comes with ringpoll",
                            workload)
                    .lines();
        }
    }

    private static long within(String flag, long value, long most) {
        if (value < 1 || value > most) {
            throw new IllegalArgumentException(flag + " must be from 1 to " + most + ", not " + value);
        }
        return value;
    }
}

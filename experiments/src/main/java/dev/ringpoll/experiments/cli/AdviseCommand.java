package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.advise.Advice;
import dev.ringpoll.experiments.model.Sizes;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "advise",
        description = "Whether a workload gains from a named buffer policy or sizes, with the evidence.")
public final class AdviseCommand extends Subcommand {
    /** A ring goes unserved for up to about 10 ms before it is handed off, so that much traffic can pile up. */
    private static final int PAUSES_A_SECOND = 100;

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
            description = "A folder from `run buffers`, in place of the runs that come with ringpoll.")
    @Nullable
    Path results;

    @Override
    public Integer call() throws IOException {
        long ready = within("--connections", Sizes.parseCount(connections), 100_000_000);
        if (rate != null) {
            ready = Math.min(
                    ready, Math.ceilDiv(within("--rate", Sizes.parseCount(rate), 1_000_000_000), PAUSES_A_SECOND));
        }
        var advice = new Advice(
                results == null ? Results.stored() : Results.read(results),
                Math.ceilDiv(ready, within("--processors", Sizes.parseCount(processors), 1024)),
                within("--payload", Sizes.parseBytes(payload), 1 << 30));
        advice.lines().forEach(out()::println);
        return 0;
    }

    private static long within(String flag, long value, long most) {
        if (value < 1 || value > most) {
            throw new IllegalArgumentException(flag + " must be from 1 to " + most + ", not " + value);
        }
        return value;
    }
}

package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.subjects.Measurement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that {@code run} and {@code compare} share. */
final class RunOptions {
    /** The flags whose values a folder leaves out, since it names no path and no host. */
    private static final List<String> UNRECORDED =
            List.of("--out", "--server-prefix", "--server-address", "--server-launcher");

    @Option(names = "--profile", paramLabel = "NAME", description = "smoke, quick (the default) or full.")
    @Nullable
    Profile profile;

    @Option(names = "--repetitions", paramLabel = "N", description = "Processes for each contestant at each point.")
    @Nullable
    Integer repetitions;

    @Option(names = "--out", paramLabel = "DIR", description = "A new or empty folder (default: results/<time>).")
    @Nullable
    Path out;

    @Option(names = "--seed", paramLabel = "N", description = "Seeds the order and the load (default: random).")
    @Nullable
    Long seed;

    Profile profile() {
        return Objects.requireNonNullElse(profile, Profile.QUICK);
    }

    ResultFolder newFolder(CommandSpec command, List<Manifest.Entry> entries) throws IOException {
        var words = new ArrayList<>(List.of("ringpoll"));
        for (String word : command.commandLine().getParseResult().originalArgs()) {
            String flag = word.replaceFirst("(?s)=.*", "");
            if (UNRECORDED.contains(words.getLast())) {
                words.add(command.findOption(words.getLast()).paramLabel());
            } else if (UNRECORDED.contains(flag) && !flag.equals(word)) {
                words.add(flag + "=" + command.findOption(flag).paramLabel());
            } else {
                words.add(Programs.forShell(word));
            }
        }
        long chosenSeed = seed != null ? seed : ThreadLocalRandom.current().nextInt(1_000_000_000);
        return ResultFolder.create(
                out != null
                        ? out
                        : ResultFolder.newTimestamped(Path.of("results"), LocalDateTime.now(ZoneId.systemDefault())),
                Manifest.starting(
                        String.join(" ", words), profile(), chosenSeed, Measurement.STEAL_LIMIT_PERCENT, entries));
    }
}

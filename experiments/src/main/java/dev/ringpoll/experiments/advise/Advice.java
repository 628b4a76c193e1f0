package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * What a result folder says about a workload.
 *
 * @param readyAtOnce how many requests can be waiting on one ring
 */
public record Advice(Results results, long readyAtOnce, long payloadBytes) {
    public List<String> lines() throws IOException {
        Optional<Findings> findings = Findings.named(Findings.of(results), PolicyContest.EXPERIMENTS);
        List<PolicyContest> contests = findings.map(found -> PolicyContest.of(found, PolicyContest.STAGE))
                .orElse(List.of());
        if (contests.isEmpty()) {
            throw new IllegalArgumentException("the folder " + results.folder()
                    + " has no valid runs of buffers; make them with `ringpoll run buffers`");
        }
        PolicyContest nearest = Collections.min(contests, Comparator.comparingDouble(this::distanceTo));
        List<String> lines = new ArrayList<>();
        warnIfOutside(lines, contests, Setting.CONNECTIONS, readyAtOnce, "requests ready at once on a ring");
        warnIfOutside(lines, contests, Setting.PAYLOAD, payloadBytes, "bytes a message");
        Settings named = nearest.namedSettings().only(Setting.ofUring());
        lines.add(
                nearest.defaultLoses()
                        ? "Use --" + String.join(" --", named.words()).replace('=', ' ')
                        : "Keep the defaults, and name no sizes: the ring finds its own.");
        Estimate ratio = Objects.requireNonNull(nearest.evidence().effect());
        lines.add("At the nearest measured point, " + nearest.point() + ", the default took "
                + String.format(Locale.ROOT, "%.2f", ratio.value())
                + (ratio.hasInterval() ? String.format(Locale.ROOT, " [%.2f, %.2f]", ratio.low(), ratio.high()) : "")
                + " of the CPU of the best named setting, " + nearest.named() + ".");
        Environment machine = findings.orElseThrow().environment();
        List<Integer> runs = nearest.cells().stream()
                .flatMap(cell -> cell.runs().stream())
                .map(Run::number)
                .sorted()
                .toList();
        lines.add("Runs " + runs + " of results.csv in the folder " + results.folder() + ": " + machine.kernel() + ", "
                + machine.cpus() + " x " + machine.cpu() + ".");
        return lines;
    }

    private static void warnIfOutside(
            List<String> lines, List<PolicyContest> contests, Setting setting, long value, String what) {
        var measured =
                contests.stream().mapToInt(it -> it.point().number(setting)).summaryStatistics();
        if (value < measured.getMin() || value > measured.getMax()) {
            lines.add("Outside the measured range, so this is an extrapolation: " + value + " " + what
                    + ", and the runs cover " + measured.getMin() + " to " + measured.getMax() + ".");
        }
    }

    private double distanceTo(PolicyContest contest) {
        return Math.hypot(
                Math.log((double) contest.point().number(Setting.CONNECTIONS) / readyAtOnce),
                Math.log((double) contest.point().number(Setting.PAYLOAD) / payloadBytes));
    }
}

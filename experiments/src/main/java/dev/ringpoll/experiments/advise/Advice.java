package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.analysis.SizingRule;
import dev.ringpoll.experiments.catalog.Sizing;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.UringBackend;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.stream.Stream;

/** What a result folder says about a workload. */
public final class Advice {
    private final String source;
    private final Traffic workload;
    private final Findings sizing;
    private final SizingRule rule;
    private final List<PolicyContest> contests;

    public Advice(Results results, Traffic workload) throws IOException {
        source = "the folder " + results.folder();
        this.workload = workload;
        sizing = findings(results, SizingRule.EXPERIMENTS);
        rule = SizingRule.of(sizing).orElseThrow(() -> lacks(SizingRule.EXPERIMENTS));
        contests = PolicyContest.of(findings(results, PolicyContest.EXPERIMENTS));
        if (contests.isEmpty()) {
            throw lacks(PolicyContest.EXPERIMENTS);
        }
    }

    public List<String> lines() {
        PolicyContest nearest =
                Collections.min(contests, Comparator.comparingDouble(contest -> distanceTo(contest.point())));
        Settings named = nearest.defaultLoses() ? nearest.namedSettings() : Settings.NONE;
        BufferPolicy policy = named.choice(Setting.BUFFERS, BufferPolicy.class).orElse(BufferPolicy.ADAPTIVE);
        RingSizes sizes = sizes(policy, named);

        List<String> lines = new ArrayList<>(warnings());
        lines.add("For each of " + workload.processors() + " ring(s), with up to " + workload.demand()
                + " requests ready at once:");
        lines.add("  --buffers " + policy.name().toLowerCase(Locale.ROOT) + " --sq-entries " + sizes.sqEntries()
                + " --cq-entries " + sizes.cqEntries() + " --pool-buffers " + sizes.poolBuffers() + " --buffer-bytes "
                + sizes.bufferBytes());
        long poolBytes = policy == BufferPolicy.READINESS ? 0 : (long) sizes.poolBuffers() * sizes.bufferBytes();
        lines.add("  receive buffers: at most " + kibibytes(poolBytes) + " KiB in all"
                + (policy == BufferPolicy.REGISTERED ? "" : ", taken on demand"));
        lines.add("  locked memory:   " + kibibytes(sizes.lockedBytes())
                + " KiB in all (ulimit -l), for the queues and whatever is registered");
        lines.add("These are the least that should cost no CPU. The defaults are sized for a load that is not known.");
        lines.add("");
        lines.add("Policy: at the nearest measured point, " + nearest.point() + ", the default took "
                + ratio(nearest.evidence())
                + " of the CPU of the best named setting, " + nearest.named() + " ("
                + runNumbers(nearest.cells().stream())
                + ").");
        lines.add("Sizes (" + runNumbers(sizing.cellsOf(Sizing.FIT_STAGE).stream()) + "):");
        rule.describe().forEach(law -> lines.add("  " + law));
        lines.add("The rule's CPU against the best size, on workloads that it was not fitted to ("
                + runNumbers(sizing.cellsOf(Sizing.TEST_STAGE).stream()) + "):");
        SizingRule.errors(sizing).forEach(error -> lines.add("  " + error.point() + ": " + ratio(error)));
        Environment machine = sizing.environment();
        lines.add("Runs are rows of results.csv in " + source + ": " + machine.kernel() + ", " + machine.cpus() + " x "
                + machine.cpu() + ".");
        return lines;
    }

    private RingSizes sizes(BufferPolicy policy, Settings named) {
        Settings ruled = rule.sizes(workload.demand());
        UringBackend.Builder builder = UringBackend.builder().buffers(policy);
        ruled.given(Setting.SQ_ENTRIES).map(Integer::parseInt).ifPresent(builder::sqEntries);
        ruled.given(Setting.CQ_ENTRIES).map(Integer::parseInt).ifPresent(builder::cqEntries);
        ruled.given(Setting.POOL_BUFFERS).map(Integer::parseInt).ifPresent(builder::poolBuffers);
        named.given(Setting.BUFFER_BYTES).map(Integer::parseInt).ifPresent(builder::bufferBytes);
        return builder.build().sizes(workload.processors());
    }

    private List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        LongSummaryStatistics payloads = contests.stream()
                .mapToLong(contest -> contest.point().number(Setting.PAYLOAD, 1))
                .summaryStatistics();
        outside(warnings, "requests ready at once on a ring", workload.demand(), rule.leastDemand(), rule.mostDemand());
        outside(
                warnings,
                "connections a ring",
                workload.connectionsPerRing(),
                1,
                contests.stream()
                        .mapToLong(contest -> contest.point().number(Setting.CONNECTIONS, 1))
                        .max()
                        .orElseThrow());
        outside(warnings, "bytes a message", workload.payloadBytes(), payloads.getMin(), payloads.getMax());
        outside(warnings, "processors", workload.processors(), 1, 1);
        if (workload.rate() != Traffic.SATURATED) {
            double fastest = sizing.cellsOf(Sizing.FIT_STAGE).stream()
                    .flatMap(cell -> cell.estimate("requests_per_s").stream())
                    .mapToDouble(Estimate::value)
                    .max()
                    .orElse(0);
            outside(
                    warnings,
                    "requests a second a ring",
                    Math.ceilDiv(workload.rate(), workload.processors()),
                    1,
                    (long) fastest);
        }
        return warnings;
    }

    private static void outside(List<String> warnings, String what, long value, long least, long most) {
        if (value < least || value > most) {
            warnings.add("Outside the measured range, so this is an extrapolation: " + value + " " + what
                    + ", and the runs cover " + (least == most ? "only " : least + " to ") + most + ".");
        }
    }

    private double distanceTo(Settings point) {
        return Math.hypot(
                Math.log((double) point.number(Setting.CONNECTIONS, 1) / workload.demand()),
                Math.log((double) point.number(Setting.PAYLOAD, 1) / workload.payloadBytes()));
    }

    private long kibibytes(long bytesPerRing) {
        return Math.ceilDiv(bytesPerRing * workload.processors(), 1024);
    }

    private static String ratio(Evidence evidence) {
        Estimate effect = Objects.requireNonNull(evidence.effect());
        return String.format(Locale.ROOT, "%.2f", effect.value())
                + (effect.hasInterval()
                        ? String.format(Locale.ROOT, " [%.2f, %.2f]", effect.low(), effect.high())
                        : "");
    }

    private static String runNumbers(Stream<Cell> cells) {
        var numbers = cells.flatMap(cell -> cell.runs().stream())
                .mapToInt(Run::number)
                .summaryStatistics();
        return numbers.getCount() == 0
                ? "no runs"
                : numbers.getCount() + " of runs " + numbers.getMin() + " to " + numbers.getMax();
    }

    private Findings findings(Results results, List<String> names) throws IOException {
        return Findings.of(
                results,
                names.stream()
                        .flatMap(name -> results.manifest().entry(name).stream())
                        .findFirst()
                        .orElseThrow(() -> lacks(names)));
    }

    private IllegalArgumentException lacks(List<String> names) {
        return new IllegalArgumentException(
                source + " has no valid runs of " + names.getLast() + "; make them with `ringpoll run buffers rings`");
    }
}

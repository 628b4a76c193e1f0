package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Target;
import dev.ringpoll.experiments.model.Verdict;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What one experiment's runs say. */
public record Findings(
        Experiment experiment, Environment environment, Cells cells, List<OfClaim> claims, List<OfTarget> targets) {

    /** @param reason why a verdict is undecided, where the evidence does not say so itself; otherwise empty */
    public record OfClaim(Claim claim, Verdict verdict, String reason, List<Evidence> evidence) {}

    public record OfTarget(Target target, Outcome outcome, List<Evidence> evidence) {}

    public static List<Findings> of(Results results) throws IOException {
        var findings = new ArrayList<Findings>();
        for (Manifest.Entry entry : results.manifest().experiments()) {
            findings.add(of(results, entry));
        }
        return findings;
    }

    public static Findings of(Results results, Manifest.Entry entry) throws IOException {
        Experiment experiment = entry.declaration();
        var cells = new Cells(results, entry);
        var comparer = new Comparer(experiment, cells);
        int cpus = entry.environment().cpus();
        return new Findings(
                experiment,
                entry.environment(),
                cells,
                experiment.claims().stream()
                        .map(claim -> judge(claim, comparer, cpus))
                        .toList(),
                experiment.targets().stream()
                        .map(target -> judge(target, comparer))
                        .toList());
    }

    /** What the experiment found beside its verdicts. */
    public List<String> notes() {
        return SizingRule.of(this).map(SizingRule::describe).orElseGet(this::crossovers);
    }

    /** Where io_uring overtakes epoll, by the server's CPU and by that of both ends. Empty without a sweep. */
    public List<String> crossovers() {
        return Stream.of(Metric.SERVER_CPU_US, Metric.MACHINE_CPU_US)
                .flatMap(metric -> Crossover.of(this, metric).stream())
                .map(Crossover::describe)
                .toList();
    }

    /** The experiment of a folder that has the first of these names. */
    public static Optional<Findings> named(List<Findings> folder, List<String> names) {
        return names.stream()
                .flatMap(name ->
                        folder.stream().filter(each -> each.experiment.name().equals(name)))
                .findFirst();
    }

    /** The evidence of every claim, where there were runs to compare. */
    public List<Evidence> measured() {
        return claims.stream()
                .flatMap(claim -> claim.evidence().stream())
                .filter(evidence -> evidence.effect() != null)
                .toList();
    }

    /** The stages that the run included. */
    public List<Stage> stages() {
        return experiment.stages().stream().filter(stage -> stage.trials() > 0).toList();
    }

    /** Empty unless the run included it. */
    public Optional<Stage> stage(String name) {
        return stages().stream().filter(stage -> stage.name().equals(name)).findFirst();
    }

    /** Judges a comparison that no claim need have declared, by the rules for one that did: once for each point. */
    public List<Evidence> weigh(Comparison comparison) {
        return weigh(List.of(comparison), margin(comparison.quantity().metric()), new Comparer(experiment, cells));
    }

    /**
     * The margin that was declared for a metric before measuring, so that neither advice nor a sentence of the paper
     * can disagree with a claim. Where none was, the usual one for its kind.
     */
    public double margin(Metric metric) {
        return experiment.claims().stream()
                .filter(claim -> claim.comparisons().stream()
                        .anyMatch(comparison -> comparison.quantity().metric() == metric))
                .mapToDouble(Claim::margin)
                .findFirst()
                .orElse(metric.isLatency() ? Claim.TAIL_MARGIN : Claim.COST_MARGIN);
    }

    private static List<Evidence> weigh(List<Comparison> comparisons, double margin, Comparer comparer) {
        return comparer.evaluate(comparisons, margin).stream()
                .map(each -> comparer.checkedAgainstMachineCpu(each, margin))
                .toList();
    }

    private static OfClaim judge(Claim claim, Comparer comparer, int cpus) {
        List<Evidence> evidence = weigh(claim.comparisons(), claim.margin(), comparer);
        if (cpus < claim.minCpus()) {
            String reason = "with " + cpus + " CPUs the server shares them with the generator; this needs "
                    + claim.minCpus() + " or more";
            return new OfClaim(claim, Verdict.UNDECIDED, reason, evidence);
        }
        Verdict verdict = switch (combined(evidence)) {
            case HOLDS -> claim.ifAllHold();
            case FAILS -> claim.ifAnyFails();
            case SAME -> Verdict.NO_DIFFERENCE;
            case UNDECIDED -> Verdict.UNDECIDED;
        };
        boolean mixed = verdict == Verdict.UNDECIDED && !any(evidence, Outcome.UNDECIDED);
        return new OfClaim(
                claim, verdict, mixed ? "some comparisons hold and others show no difference" : "", evidence);
    }

    private static OfTarget judge(Target target, Comparer comparer) {
        List<Evidence> evidence = comparer.evaluate(target.comparisons(), 0);
        return new OfTarget(target, combined(evidence), evidence);
    }

    /** One failure decides; otherwise the outcome is the one that all share. */
    private static Outcome combined(List<Evidence> evidence) {
        if (any(evidence, Outcome.FAILS)) {
            return Outcome.FAILS;
        }
        List<Outcome> outcomes =
                evidence.stream().map(Evidence::outcome).distinct().toList();
        return outcomes.size() == 1 ? outcomes.getFirst() : Outcome.UNDECIDED;
    }

    private static boolean any(List<Evidence> evidence, Outcome outcome) {
        return evidence.stream().anyMatch(each -> each.outcome() == outcome);
    }
}

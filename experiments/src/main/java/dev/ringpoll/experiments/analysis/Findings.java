package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Verdict;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one experiment's runs say. Claims, advice and the paper's sentences are all judged by {@link #weigh}. */
public record Findings(Experiment experiment, Environment environment, Cells cells) {
    /** @param reason why a verdict is undecided, where the evidence does not say so itself; otherwise empty */
    public record OfClaim(Claim claim, Verdict verdict, String reason, List<Evidence> evidence) {}

    public static List<Findings> of(Results results) throws IOException {
        var findings = new ArrayList<Findings>();
        for (Manifest.Entry entry : results.manifest().experiments()) {
            findings.add(of(results, entry));
        }
        return findings;
    }

    public static Findings of(Results results, Manifest.Entry entry) throws IOException {
        return new Findings(entry.declaration(), entry.environment(), new Cells(results, entry));
    }

    /** The experiment of a folder that has the first of these names. */
    public static Optional<Findings> named(List<Findings> folder, List<String> names) {
        return names.stream()
                .flatMap(name ->
                        folder.stream().filter(each -> each.experiment.name().equals(name)))
                .findFirst();
    }

    public List<OfClaim> claims() {
        return declared(false).map(this::judge).toList();
    }

    /** Only a format 1 folder has any. */
    public List<OfClaim> targets() {
        return declared(true).map(this::judge).toList();
    }

    /** Where io_uring overtakes epoll, by the server's CPU and by that of both ends. Empty without a sweep. */
    public List<String> crossovers() {
        return Stream.of(Metric.SERVER_CPU_US, Metric.MACHINE_CPU_US)
                .flatMap(metric -> Crossover.of(this, metric).stream())
                .map(Crossover::describe)
                .toList();
    }

    /** The evidence of the claims about a stage, where there were runs to compare. */
    public List<Evidence> measured(String stage) {
        return claims().stream()
                .flatMap(claim -> claim.evidence().stream())
                .filter(evidence ->
                        evidence.effect() != null && evidence.quantity().stage().equals(stage))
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

    /** Empty unless the run included the stage. */
    public List<Cell> cellsOf(String stage) {
        return stage(stage).map(cells::of).orElse(List.of());
    }

    /** The cells of a point that have a value, lowest first and without twins. */
    public List<Cell> ranked(Stage stage, Settings point, Metric metric) {
        return stage.contestants().stream()
                .filter(contestant -> contestant.twinOf() == null)
                .flatMap(contestant -> cells.find(stage, point, contestant.name()).stream())
                .filter(cell -> cell.estimate(metric).isPresent())
                .sorted(Comparator.comparingDouble(
                        cell -> cell.estimate(metric).orElseThrow().value()))
                .toList();
    }

    /** Whether one cell's value is lower than another's at the same point of a stage. */
    public Evidence weigh(Stage stage, Metric metric, Cell subject, Cell baseline) {
        var ratio = Quantity.ratio(
                stage.name(), List.of(subject.point()), metric, subject.contestant(), baseline.contestant());
        return weigh(ratio.lower()).getFirst();
    }

    /** Judges a comparison that no claim need have declared, by the rules for one that did: once for each point. */
    public List<Evidence> weigh(Comparison comparison) {
        return weigh(comparison, margin(comparison.quantity().metric()), true);
    }

    /**
     * The margin that was declared for a metric before measuring, so that neither advice nor a sentence of the paper
     * can disagree with a claim. Where none was, the usual one for its kind.
     */
    public double margin(Metric metric) {
        return declared(false)
                .filter(claim -> claim.comparisons().stream()
                        .anyMatch(comparison -> comparison.quantity().metric() == metric))
                .mapToDouble(Claim::margin)
                .findFirst()
                .orElse(metric.isLatency() ? Claim.TAIL_MARGIN : Claim.COST_MARGIN);
    }

    private Stream<Claim> declared(boolean targets) {
        return experiment.claims().stream().filter(claim -> (claim.source().kind() == Source.Kind.TARGET) == targets);
    }

    private List<Evidence> weigh(Comparison comparison, double margin, boolean bothEnds) {
        var comparer = new Comparer(experiment, cells);
        return comparison.quantity().points().stream()
                .map(point -> comparer.evaluate(comparison, point, margin))
                .map(evidence -> bothEnds ? comparer.checkedAgainstMachineCpu(evidence, margin) : evidence)
                .toList();
    }

    private OfClaim judge(Claim claim) {
        boolean bothEnds = claim.source().kind() != Source.Kind.TARGET;
        List<Evidence> evidence = claim.comparisons().stream()
                .flatMap(comparison -> weigh(comparison, claim.margin(), bothEnds).stream())
                .toList();
        if (environment.cpus() < claim.minCpus()) {
            String reason = "with " + environment.cpus()
                    + " CPUs the server shares them with the generator; this needs " + claim.minCpus() + " or more";
            return new OfClaim(claim, Verdict.UNDECIDED, reason, evidence);
        }
        // One failure decides; otherwise all must agree.
        Set<Evidence.Outcome> outcomes =
                evidence.stream().map(Evidence::outcome).collect(Collectors.toSet());
        if (outcomes.contains(Evidence.Outcome.FAILS)) {
            return new OfClaim(claim, claim.ifAnyFails(), "", evidence);
        }
        if (outcomes.isEmpty() || outcomes.contains(Evidence.Outcome.UNDECIDED)) {
            return new OfClaim(claim, Verdict.UNDECIDED, "", evidence);
        }
        if (outcomes.size() > 1) {
            return new OfClaim(
                    claim, Verdict.UNDECIDED, "some comparisons hold and others show no difference", evidence);
        }
        return new OfClaim(
                claim,
                outcomes.contains(Evidence.Outcome.HOLDS) ? claim.ifAllHold() : Verdict.NO_DIFFERENCE,
                "",
                evidence);
    }
}

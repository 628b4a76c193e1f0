package dev.ringpoll.experiments.report;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Comparison;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A claim or an engineering target with its verdict, in the one form in which reports show both.
 *
 * @param source who made a claim; empty for a target
 */
record Ruling(
        String experiment,
        String text,
        String source,
        boolean inferred,
        double margin,
        String verdict,
        String reason,
        List<Evidence> evidence) {

    private static final List<Outcome> MOST_DECISIVE_FIRST =
            List.of(Outcome.FAILS, Outcome.UNDECIDED, Outcome.SAME, Outcome.HOLDS);

    static List<Ruling> of(Findings findings) {
        return Stream.concat(ofClaims(findings).stream(), ofTargets(findings).stream())
                .toList();
    }

    static List<Ruling> ofClaims(Findings findings) {
        return findings.claims().stream()
                .map(found -> new Ruling(
                        findings.experiment().name(),
                        found.claim().text(),
                        found.claim().source(),
                        found.claim().inferred(),
                        found.claim().margin(),
                        found.verdict().label(),
                        found.reason(),
                        found.evidence()))
                .toList();
    }

    static List<Ruling> ofTargets(Findings findings) {
        return findings.targets().stream()
                .map(found -> new Ruling(
                        findings.experiment().name(),
                        found.target().text(),
                        "",
                        false,
                        0,
                        verdictOnTarget(found.outcome()),
                        "",
                        found.evidence()))
                .toList();
    }

    boolean isTarget() {
        return source.isEmpty();
    }

    boolean isOfThread() {
        return source.startsWith(Claim.THREAD);
    }

    /** The comparison that settles the verdict or keeps it open, and of those the least favourable to what it expected. */
    Optional<Evidence> deciding() {
        return evidence.stream()
                .min(Comparator.comparingInt((Evidence each) -> MOST_DECISIVE_FIRST.indexOf(each.outcome()))
                        .thenComparingDouble(Ruling::slack));
    }

    private static double slack(Evidence evidence) {
        var effect = evidence.effect();
        if (effect == null) {
            return Double.POSITIVE_INFINITY;
        }
        Comparison comparison = evidence.comparison();
        return switch (comparison.expect()) {
            case LOWER, AT_MOST -> comparison.limit() - effect.value();
            case HIGHER, AT_LEAST -> effect.value() - comparison.limit();
        };
    }

    private static String verdictOnTarget(Outcome outcome) {
        return switch (outcome) {
            case HOLDS -> "met";
            case FAILS -> "missed";
            case SAME, UNDECIDED -> "undecided";
        };
    }
}

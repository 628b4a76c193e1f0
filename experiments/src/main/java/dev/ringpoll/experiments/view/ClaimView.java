package dev.ringpoll.experiments.view;

import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Verdict;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A claim with its verdict and its evidence. */
public record ClaimView(Claim claim, Verdict verdict, String reason, List<EvidenceView> evidence) {
    private static final List<Outcome> MOST_DECISIVE_FIRST =
            List.of(Outcome.FAILS, Outcome.UNDECIDED, Outcome.SAME, Outcome.HOLDS);

    public String origin() {
        return claim.source() + (claim.margin() > 0 ? "; margin " + Words.percent(claim.margin()) : "");
    }

    /** The comparison that settles the verdict or keeps it open, and of those the least favourable to what it expected. */
    public @Nullable EvidenceView deciding() {
        return evidence.stream()
                .min(Comparator.comparingInt((EvidenceView each) ->
                                MOST_DECISIVE_FIRST.indexOf(each.evidence().outcome()))
                        .thenComparingDouble(each -> slack(each.evidence())))
                .orElse(null);
    }

    /** For a claim that a contestant of {@code compare} is cheaper than the first. */
    public String clause() {
        Evidence only = evidence.getFirst().evidence();
        String figure = evidence.getFirst().figure();
        return only.quantity().subject()
                + switch (only.outcome()) {
                    case HOLDS -> " costs less CPU, " + figure;
                    case FAILS -> " costs more CPU, " + figure;
                    case SAME -> " costs the same CPU within " + Words.percent(claim.margin()) + ", " + figure;
                    case UNDECIDED -> " is undecided at " + figure + ", since " + only.reason();
                };
    }

    private static double slack(Evidence evidence) {
        Estimate effect = evidence.effect();
        if (effect == null) {
            return Double.POSITIVE_INFINITY;
        }
        return switch (evidence.comparison().expect()) {
            case LOWER, AT_MOST -> evidence.comparison().limit() - effect.value();
            case HIGHER, AT_LEAST -> effect.value() - evidence.comparison().limit();
        };
    }
}

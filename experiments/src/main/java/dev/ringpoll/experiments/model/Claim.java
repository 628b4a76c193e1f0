package dev.ringpoll.experiments.model;

import java.util.List;

/**
 * A statement under test, with its primary comparisons and margin.
 *
 * @param margin the relative difference that counts as none
 * @param ifAllHold the verdict when every comparison comes out as expected
 * @param ifAnyFails the verdict when one comes out against
 * @param minCpus with fewer CPUs the claim stays undecided
 */
public record Claim(
        String text,
        String source,
        double margin,
        List<Comparison> comparisons,
        Verdict ifAllHold,
        Verdict ifAnyFails,
        int minCpus) {

    public static final String THREAD = "golang/go#31908";
    /** Ends the source of a claim that would follow if a remark there is right, but that we did not see predicted. */
    public static final String OUR_INFERENCE = "our inference";

    public static final String THREAD_2019 = THREAD + ", 2019";
    public static final String THREAD_2024 = THREAD + ", 2024";
    public static final String INFERRED = inferredFrom(THREAD);
    public static final String OURS = "ringpoll";

    public static final double COST_MARGIN = 0.05;
    public static final double TAIL_MARGIN = 0.25;

    public static Claim of(String text, String source, double margin, Comparison... predictions) {
        return new Claim(text, source, margin, List.of(predictions), Verdict.CONFIRMED, Verdict.REFUTED, 1);
    }

    /** A claim that something cannot be done, which the comparisons refute by all holding. */
    public static Claim refutedBy(String text, String source, double margin, Comparison... counterexample) {
        return new Claim(text, source, margin, List.of(counterexample), Verdict.REFUTED, Verdict.CONFIRMED, 1);
    }

    public static String inferredFrom(String source) {
        return source + ", " + OUR_INFERENCE;
    }

    /** Not named as a getter, which would add a field to the manifest. */
    public boolean inferred() {
        return source.endsWith(OUR_INFERENCE);
    }

    /** The claim was true of the kernels of its day, so failing now does not make it a mistake. */
    public Claim trueOfEarlyKernels() {
        return new Claim(text, source, margin, comparisons, ifAllHold, Verdict.LIFTED, minCpus);
    }

    public Claim needsCpus(int cpus) {
        return new Claim(text, source, margin, comparisons, ifAllHold, ifAnyFails, cpus);
    }

    public Claim with(List<Comparison> newComparisons) {
        return new Claim(text, source, margin, newComparisons, ifAllHold, ifAnyFails, minCpus);
    }
}

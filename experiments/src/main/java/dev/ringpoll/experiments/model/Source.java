package dev.ringpoll.experiments.model;

/**
 * Who made a claim.
 *
 * @param inferred the claim would follow if a remark there is right, but we did not see it predicted
 */
public record Source(Kind kind, String citation, boolean inferred) {
    public static final String THREAD = "golang/go#31908";

    public enum Kind {
        THREAD,
        OTHER_GO_ISSUE,
        OTHER,
        /** An engineering goal of a format 1 folder, which is never a finding. */
        TARGET
    }

    public static Source of(String citation) {
        return new Source(Kind.OTHER, citation, false);
    }

    @Override
    public String toString() {
        return inferred ? citation + ", our inference" : citation;
    }
}

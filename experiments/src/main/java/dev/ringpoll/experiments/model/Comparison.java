package dev.ringpoll.experiments.model;

/** What a claim expects of a quantity. */
public record Comparison(Quantity quantity, Expect expect, double limit) {

    public enum Expect {
        /** A ratio below 1, by more than the claim's margin. */
        LOWER,
        /** A ratio above 1, by more than the claim's margin. */
        HIGHER,
        AT_MOST,
        AT_LEAST
    }

    public Comparison {
        if ((expect == Expect.LOWER || expect == Expect.HIGHER)
                && !quantity.form().isRelative()) {
            throw new IllegalArgumentException("a margin is relative, so lower and higher need a ratio");
        }
    }
}

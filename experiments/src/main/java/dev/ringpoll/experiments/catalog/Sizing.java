package dev.ringpoll.experiments.catalog;

import java.util.List;

/** The names by which {@code rings} fits the sizing rule and tests it. */
public final class Sizing {
    public static final String FIT_STAGE = "fit";
    public static final String TEST_STAGE = "test";

    /** The contestant of the test stage that the rule sizes. */
    public static final String RULE = "rule";

    /** A contestant with this flag gets the sizes that the rule gives for the point. */
    public static final String BY_RULE = "sized-by-rule";

    /** The settings that the rule chooses. A point of the fit sets one of them, and leaves the others roomy. */
    public static final List<String> SIZES = List.of("sq-entries", "cq-entries", "pool-buffers");

    private Sizing() {}
}

package dev.ringpoll.experiments.catalog;

import dev.ringpoll.experiments.model.Setting;
import java.util.List;

/** The names by which {@code rings} fits the sizing rule and tests it. */
public final class Sizing {
    public static final String FIT_STAGE = "fit";
    public static final String TEST_STAGE = "test";

    /** The contestant of the test stage that the rule sizes. */
    public static final String RULE = "rule";

    /** The settings that the rule chooses. A point of the fit sets one of them, and leaves the others roomy. */
    public static final List<Setting> SIZES = List.of(Setting.SQ_ENTRIES, Setting.CQ_ENTRIES, Setting.POOL_BUFFERS);

    private Sizing() {}
}

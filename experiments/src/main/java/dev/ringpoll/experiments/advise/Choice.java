package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.analysis.Evidence;
import java.util.List;

/**
 * What to use in one situation, by one folder's runs.
 *
 * @param pick what to use, or else the standing in words
 * @param remark what qualifies the pick, or what would decide it; may be empty
 * @param evidence the comparisons of {@code experiment} that it rests on; empty if not measured
 */
public record Choice(
        Topic topic,
        String situation,
        Standing standing,
        String pick,
        String remark,
        String experiment,
        List<Evidence> evidence) {

    public static final String IO_URING = "io_uring";
    public static final String EPOLL = "epoll";

    public enum Topic {
        BACKEND("Backend"),
        POLICY("Buffer policy on io_uring"),
        SIZES("Ring sizes");

        private final String title;

        Topic(String title) {
            this.title = title;
        }

        public String title() {
            return title;
        }
    }

    public enum Standing {
        DECIDED,
        /** Every interval lies inside the margin. */
        EITHER,
        /** The situation's points have different winners. */
        DEPENDS,
        UNDECIDED,
        NOT_MEASURED
    }

    Choice remarking(String more) {
        String both = remark.isEmpty() ? more : remark + "; " + more;
        return new Choice(topic, situation, standing, pick, both, experiment, evidence);
    }
}

package dev.ringpoll.experiments.catalog;

import java.util.List;

/** A goal for engineering. It says how good this implementation is, and is never a finding. */
public record Target(String text, List<Comparison> comparisons) {

    public static Target of(String text, Comparison... comparisons) {
        return new Target(text, List.of(comparisons));
    }
}

package dev.ringpoll.experiments.run;

import dev.ringpoll.experiments.catalog.Experiment;
import dev.ringpoll.experiments.catalog.Profile;
import dev.ringpoll.experiments.trial.Bench;
import java.util.SortedMap;
import java.util.TreeMap;

/** Checks every trial before any is measured, so that a wrong setting stops a run at its start. */
final class Preflight {
    /** Stands in for rates that are not known until capacity has been measured. */
    private static final long TRIAL_RATE = 1000;

    private Preflight() {}

    /** Why this machine cannot run each cell that it cannot, by the cell's key. */
    static SortedMap<String, String> unavailable(Experiment experiment, Profile profile, Bench bench) {
        var reasons = new TreeMap<String, String>();
        for (Slot slot : Slot.schedule(experiment, 0)) {
            // A pick is one of the contestants of an earlier stage, and was checked there.
            if (slot.repetition() == 1 && slot.contestant().bestOf() == null) {
                try {
                    bench.check(slot.trial(slot.settings(slot.contestant(), TRIAL_RATE), profile, 0))
                            .ifPresent(reason -> reasons.put(slot.cellKey(), reason));
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(e.getMessage() + " (in " + slot + ")", e);
                }
            }
        }
        return reasons;
    }
}

package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.subjects.Children;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.Metrics;
import dev.ringpoll.experiments.subjects.Subject;
import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import dev.ringpoll.experiments.subjects.Window;
import dev.ringpoll.experiments.subjects.Windows;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The trial loop. Every contestant of a point gets fresh processes and is warmed by itself. They are then measured in
 * cycles of one short window each, in random order, with all the others stopped. A machine's noise lasts longer than a
 * cycle, so it falls on all alike.
 */
final class Round {
    private static final Duration LONGEST_WINDOW = Duration.ofSeconds(10);

    /** A noisy machine may add this many times a round's cycles. After that, disturbed cycles are kept and marked. */
    private static final double MOST_SET_ASIDE_SHARE = 2;

    /** A late compilation can take a second, so a JIT that wakes again gets several times the round's length. */
    private static final int MOST_REPEATS_A_CYCLE = 3;

    private final List<Entrant> entrants;
    private final Trial first;

    /** Makes the subject of a trial. */
    interface Factory {
        Subject of(Trial trial, Children children) throws IOException;
    }

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    private Round(List<Trial> trials) {
        this.entrants = trials.stream().map(Entrant::new).toList();
        this.first = trials.getFirst();
    }

    /** @param cpus those that the trials use, whose steal time counts */
    static List<TrialOutcome> measure(List<Trial> trials, List<Integer> cpus, Factory subjects)
            throws IOException, InterruptedException {
        Round round = new Round(trials);
        try {
            for (Entrant entrant : round.entrants) {
                entrant.warm(subjects);
            }
            Disturbance disturbance = round.takeTurns(cpus);
            List<TrialOutcome> outcomes = new ArrayList<>();
            for (Entrant entrant : round.entrants) {
                outcomes.add(entrant.finish(disturbance));
            }
            return outcomes;
        } finally {
            round.entrants.forEach(entrant -> entrant.children.close());
        }
    }

    /** The rules that set windows aside see steal time and the JIT, and no result. They treat all contestants alike. */
    private Disturbance takeTurns(List<Integer> cpus) throws IOException, InterruptedException {
        Duration length = takingTurns().stream()
                .map(entrant -> entrant.windowed().shortestWindow())
                .max(Comparator.naturalOrder())
                .filter(shortest -> shortest.compareTo(LONGEST_WINDOW) < 0)
                .orElse(LONGEST_WINDOW);
        long cycles = Math.max(1, Math.round((double) first.measuring().toNanos() / length.toNanos()));
        Random order = new Random(first.seed());
        int setAside = 0;
        double stealPercentSum = 0;
        for (int kept = 0; kept < cycles && !takingTurns().isEmpty(); ) {
            List<Entrant> turns = new ArrayList<>(takingTurns());
            Collections.shuffle(turns, order);
            MachineTimes start = MachineTimes.of(cpus);
            Map<Entrant, Window> cycle = new HashMap<>();
            for (Entrant entrant : turns) {
                entrant.step(() -> cycle.put(entrant, entrant.quietWindow(length, MOST_REPEATS_A_CYCLE * cycles)));
            }
            double stealPercent = MachineTimes.of(cpus).stealPercentSince(start);
            if (stealPercent > Measurement.STEAL_LIMIT_PERCENT
                    && first.waitsOutSteal()
                    && setAside < MOST_SET_ASIDE_SHARE * cycles) {
                setAside++;
            } else {
                cycle.forEach((entrant, window) -> entrant.windows.add(window));
                stealPercentSum += stealPercent;
                kept++;
            }
        }
        return new Disturbance(setAside, stealPercentSum / cycles);
    }

    private List<Entrant> takingTurns() {
        return entrants.stream()
                .filter(entrant -> entrant.outcome == null && entrant.subject instanceof Subject.Windowed)
                .toList();
    }

    private record Disturbance(int cyclesSetAside, double stealPercent) {}

    /** One contestant's state. Its processes run only during its own steps. */
    private static final class Entrant {
        final Trial trial;
        final Children children = new Children();
        final Windows windows = new Windows();
        int repeatedWindows;

        @Nullable
        Subject subject;

        /** Set by a failure, or at the finish. */
        @Nullable
        TrialOutcome outcome;

        Entrant(Trial trial) {
            this.trial = trial;
        }

        Subject.Windowed windowed() {
            return (Subject.Windowed) Objects.requireNonNull(subject);
        }

        /** Repeats a window in which the JIT ran, since that time belongs to the warm-up. */
        Window quietWindow(Duration length, long mostRepeats) throws IOException, InterruptedException {
            Window window = windowed().measure(length);
            while (window.wasCompiling() && repeatedWindows < mostRepeats) {
                repeatedWindows++;
                window = windowed().measure(length);
            }
            return window;
        }

        void warm(Factory subjects) throws InterruptedException {
            step(() -> {
                subject = subjects.of(trial, children);
                subject.warm();
            });
        }

        TrialOutcome finish(Disturbance disturbance) throws InterruptedException {
            step(() -> {
                Metrics metrics = new Metrics();
                if (subject instanceof Subject.Windowed windowed) {
                    metrics =
                            windows.toMetrics(windowed.role(), trial.settings().has(Setting.RATE));
                    metrics.putCount("windows_set_aside", disturbance.cyclesSetAside + repeatedWindows);
                    metrics.put("steal_percent", disturbance.stealPercent);
                }
                outcome = Objects.requireNonNull(subject).finish(metrics);
            });
            children.close();
            return Objects.requireNonNull(outcome);
        }

        void step(Step step) throws InterruptedException {
            if (outcome != null) {
                return;
            }
            try {
                children.resume();
                step.run();
                children.pause();
            } catch (IOException e) {
                outcome = new TrialOutcome.Failure(children.explain(e));
                children.close();
            }
        }
    }
}

package dev.ringpoll.experiments.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import me.tongfei.progressbar.ProgressState;

/** A progress bar that is drawn only between trials, so it takes no CPU from a measurement. */
final class Progress implements AutoCloseable {
    /** With the words that {@link #begin} adds, the line still fits 80 columns. */
    private static final int WIDTH = 75;

    private static final Duration LOG_INTERVAL = Duration.ofSeconds(30);

    /** The planning figure weighs as much as this many measured trials. */
    private static final int PRIOR_TRIALS = 3;

    private final PrintWriter out;
    private final boolean terminal;
    private final Duration expectedTrial;
    private final ProgressBar bar;
    private long nextLogNanos = System.nanoTime();

    /** Written by the library's own thread once at the start, and afterwards by the runner's. */
    private volatile String rendered = "";

    Progress(PrintWriter out, boolean terminal, int trials, Duration expectedTrial) {
        this.out = out;
        this.terminal = terminal;
        this.expectedTrial = expectedTrial;
        bar = new ProgressBarBuilder()
                .setInitialMax(trials)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(Integer.MAX_VALUE)
                .continuousUpdate()
                .setEtaFunction(this::timeLeft)
                .setConsumer(new DelegatingProgressBarConsumer(line -> rendered = line, WIDTH))
                .build();
    }

    /** Redraws in place on a terminal; elsewhere writes a line now and then. */
    void begin(String experiment) {
        bar.setExtraMessage("left, " + experiment).refresh();
        String line = rendered.replace(" / ", " spent, ").replace(") left,", " left)");
        if (terminal) {
            clear();
            out.print(line.strip());
        } else if (System.nanoTime() - nextLogNanos >= 0) {
            out.println(line.strip());
            nextLogNanos = System.nanoTime() + LOG_INTERVAL.toNanos();
        }
        out.flush();
    }

    void step(int trials) {
        bar.stepBy(trials);
    }

    void say(String message) {
        clear();
        out.println(message);
        out.flush();
    }

    /** Frees the terminal's line for other output. */
    void clear() {
        if (terminal) {
            out.print("\r\033[K");
            out.flush();
        }
    }

    @Override
    public void close() {
        bar.close();
        clear();
    }

    private Optional<Duration> timeLeft(ProgressState state) {
        Duration perTrial = state.getTotalElapsed()
                .plus(expectedTrial.multipliedBy(PRIOR_TRIALS))
                .dividedBy(state.getCurrent() + PRIOR_TRIALS);
        return Optional.of(perTrial.multipliedBy(state.getMax() - state.getCurrent()));
    }
}

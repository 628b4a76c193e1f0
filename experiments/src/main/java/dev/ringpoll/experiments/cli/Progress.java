package dev.ringpoll.experiments.cli;

import java.io.PrintWriter;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** A line of progress now and then. It is drawn only between rounds, so it takes no CPU from a measurement. */
final class Progress implements AutoCloseable {
    private static final int WIDTH = 79;
    private static final Duration INTERVAL = Duration.ofSeconds(20);

    private final PrintWriter out;
    private final Duration perTrial;
    private final ProgressBar bar;
    private long nextNanos = System.nanoTime();

    /** Written by the library's own thread once at the start, and afterwards by the runner's. */
    private volatile String line = "";

    Progress(PrintWriter out, int trials, Duration perTrial) {
        this.out = out;
        this.perTrial = perTrial;
        bar = new ProgressBarBuilder()
                .setInitialMax(trials)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(Integer.MAX_VALUE)
                .setConsumer(new DelegatingProgressBarConsumer(drawn -> line = drawn, WIDTH))
                .build();
    }

    /** A run may fall behind its plan by a twelfth of its length, and a short one by ten trials. */
    boolean isOnSchedule() {
        long allowed = bar.getCurrent() + Math.max(10, bar.getMax() / 12);
        return bar.getElapsedAfterStart().compareTo(perTrial.multipliedBy(allowed)) < 0;
    }

    void step(int trials, String experiment) {
        bar.stepBy(trials).setExtraMessage(experiment).refresh();
        if (System.nanoTime() - nextNanos >= 0) {
            out.println(line.replace(" / ", " spent, ").replace(")", " left)").strip());
            out.flush();
            nextNanos = System.nanoTime() + INTERVAL.toNanos();
        }
    }

    @Override
    public void close() {
        bar.close();
    }
}

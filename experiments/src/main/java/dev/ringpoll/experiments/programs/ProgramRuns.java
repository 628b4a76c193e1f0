package dev.ringpoll.experiments.programs;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadFactory;

/** Runs a program over and over. A run that fails reaches the handler for uncaught exceptions. */
public final class ProgramRuns {
    private static final int MIN_HEAP_SAMPLES = 30;

    private final Program program;
    /** Its phase counts the runs. */
    private final Phaser runs = new Phaser(1);

    public ProgramRuns(ThreadFactory threads, Settings settings) {
        program = programOf(settings);
        threads.newThread(this::runForEver).start();
    }

    public static Program programOf(Settings settings) {
        return settings.choice(Setting.PROGRAM, Program.class)
                .orElseThrow(() -> new IllegalArgumentException("name a " + Setting.PROGRAM.flag()));
    }

    /** Waits for the end of the present run, so that two calls are whole runs apart. Returns the operations so far. */
    public long awaitRun() {
        return (long) runs.awaitAdvance(runs.getPhase()) * program.operations;
    }

    /** The most that was live in the heap, at full collections a millisecond apart during two runs or more. */
    public long peakHeapBytes() throws InterruptedException {
        long peak = 0;
        for (int first = runs.getPhase(), samples = 0;
                samples < MIN_HEAP_SAMPLES || runs.getPhase() < first + 2;
                samples++) {
            Thread.sleep(1);
            System.gc();
            peak = Math.max(
                    peak,
                    ManagementFactory.getMemoryPoolMXBeans().stream()
                            .filter(pool -> pool.getType() == MemoryType.HEAP)
                            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                            .sum());
        }
        return peak;
    }

    private void runForEver() {
        try {
            while (true) {
                program.run();
                runs.arrive();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}

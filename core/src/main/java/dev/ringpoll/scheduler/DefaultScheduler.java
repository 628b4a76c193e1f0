package dev.ringpoll.scheduler;

import dev.ringpoll.spi.CallHistory;
import dev.ringpoll.thread.StackRoom;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** A scheduler in the place of the JDK's default one: all that the JDK's own code asks of that. Any thread may call it. */
public final class DefaultScheduler implements Executor {
    private final Scheduler scheduler;

    public DefaultScheduler(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void execute(Runnable thread) {
        scheduler.execute(thread);
    }

    /** The timer of a sleep, a timed park or a timed wait. */
    public Future<?> schedule(Runnable wake, long delayNanos) {
        return WaitTimer.start(scheduler, wake, delayNanos);
    }

    public boolean isRunning() {
        return scheduler.isRunning();
    }

    public boolean runsCurrentThread() {
        return scheduler.currentCarrier() != null;
    }

    /** The caller is about to block its carrier. That lasts until {@link #endBlocking}, or the end of its turn. */
    public void beginBlocking(CallHistory history) {
        Carrier carrier = scheduler.currentCarrier();
        if (carrier != null && hasStackRoom()) {
            scheduler.blockingCalls.begin(carrier, history);
        }
    }

    public void endBlocking() {
        Carrier carrier = scheduler.currentCarrier();
        if (carrier != null) {
            scheduler.blockingCalls.end(carrier);
        }
    }

    public int processors() {
        return scheduler.size();
    }

    public int carriers() {
        return scheduler.carriers.alive();
    }

    /** An estimate of the virtual threads that are on a carrier. */
    public int mounted() {
        long betweenTurns = IntStream.range(0, processors())
                .filter(index -> Ownership.isHeld(((ProcessorLoop) scheduler.get(index)).ownership.observe()))
                .count();
        return (int) Math.max(0, carriers() - scheduler.carriers.spares() - betweenTurns);
    }

    /** An estimate of the virtual threads that wait for a turn. */
    public long queued() {
        return scheduler.injected.size()
                + IntStream.range(0, processors())
                        .mapToLong(index -> scheduler.get(index).runnable())
                        .sum();
    }

    /** Without room, the handoff is left to the monitor. */
    private static boolean hasStackRoom() {
        try {
            StackRoom.require();
            return true;
        } catch (StackOverflowError _) {
            return false;
        }
    }
}

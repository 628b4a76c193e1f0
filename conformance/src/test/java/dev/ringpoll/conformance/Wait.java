package dev.ringpoll.conformance;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.awaitility.Awaitility;

/** Waiting for observed state. {@code -Dringpoll.patience=5} gives up after five seconds instead of forty. */
public final class Wait {
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("ringpoll.patience", 40));

    private Wait() {}

    public static void until(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(PATIENCE)
                .until(condition);
    }

    /** Returns the value once it has not changed for {@code quiet}. */
    static long untilSteady(String what, Duration quiet, LongSupplier value) {
        long[] last = {value.getAsLong()};
        until(what, () -> {
            long before = last[0];
            Thread.sleep(quiet);
            last[0] = value.getAsLong();
            return last[0] == before;
        });
        return last[0];
    }

    static Instant inMillis(long millis) {
        return Instant.now().plusMillis(millis);
    }

    static Instant inMicros(long micros) {
        return Instant.now().plusNanos(micros * 1000);
    }
}

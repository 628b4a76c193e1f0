package dev.ringpoll.spi;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that neither an interrupt nor a deadline may cut short. */
public final class Parking {
    private Parking() {}

    /** Parks until the condition holds; whoever makes it true unparks the caller. An interrupt is kept for afterwards. */
    public static void until(Object blocker, BooleanSupplier condition) {
        boolean interrupted = false;
        while (!condition.getAsBoolean()) {
            interrupted |= Thread.interrupted();
            LockSupport.park(blocker);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

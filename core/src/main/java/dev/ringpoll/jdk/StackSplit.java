package dev.ringpoll.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Leaves the frames below a virtual thread's loop in the heap, so that its parks stop copying them.
 *
 * <p>HotSpot copies a stack of compiled frames whole, out at each park and back at each wake-up. A stack that has an
 * interpreted frame, or that a collection has seen, comes back only as the thread returns into it, and later parks copy
 * just that part. So one yield under an interpreted frame does what a thread otherwise gets from the next collection.
 */
public final class StackSplit {
    private static final MethodHandle YIELD = Trampoline.interpreted(MethodHandles.lookup(), "yieldNow");

    private StackSplit() {}

    /** Yields, at about the cost that it saves in thirty parks. */
    public static void make() {
        StackRoom.require();
        try {
            YIELD.invokeExact();
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    static void yieldNow() {
        if (Thread.currentThread().isVirtual()) {
            Thread.yield();
        }
    }
}

package dev.ringpoll.thread;

import dev.ringpoll.jdk.Trampoline;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Leaves the frames below a virtual thread's loop in the heap, so that its parks stop copying them.
 *
 * <p>HotSpot copies a stack of compiled frames whole, out at each park and back at each wake-up. A stack that has an
 * interpreted frame comes back only as the thread returns into it, and later parks copy just that part.
 */
public final class StackSplit {
    private static final MethodHandle YIELD = Trampoline.interpreted(MethodHandles.lookup(), "yieldNow");

    private StackSplit() {}

    /** Yields once, which is worth it only for a thread that will go on parking in the same loop. */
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

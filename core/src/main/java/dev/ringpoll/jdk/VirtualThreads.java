package dev.ringpoll.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** The only use of the JDK's internals: a scheduler of our own for virtual threads, and the current carrier. */
public final class VirtualThreads {
    private static final Constructor<?> BUILDER;
    private static final MethodHandle CURRENT_CARRIER;

    static {
        JvmRequirements.check();
        try {
            BUILDER = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            BUILDER.setAccessible(true);
            CURRENT_CARRIER = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
                    .findStatic(Thread.class, "currentCarrierThread", MethodType.methodType(Thread.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(
                    "JDK " + Runtime.version() + " lacks the internals that ringpoll uses: use JDK 25", e);
        }
    }

    private VirtualThreads() {}

    public static ThreadFactory factory(Executor scheduler) {
        try {
            return ((Thread.Builder.OfVirtual) BUILDER.newInstance(scheduler)).factory();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot give virtual threads a scheduler", e);
        }
    }

    /** The platform thread under the caller. For a virtual thread the answer holds until it next blocks or yields. */
    public static Thread currentCarrier() {
        try {
            return (Thread) CURRENT_CARRIER.invokeExact();
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /**
     * Starts the JDK's own socket pollers. They are virtual threads, which inherit the scheduler of the virtual thread
     * that creates them, so the caller must be a platform thread or they would block one of our processors.
     */
    public static void startJdkPollers() {
        try {
            Class.forName("sun.nio.ch.Poller");
        } catch (ClassNotFoundException e) {
            throw new LinkageError("JDK " + Runtime.version() + " has no sun.nio.ch.Poller: use JDK 25", e);
        }
    }
}

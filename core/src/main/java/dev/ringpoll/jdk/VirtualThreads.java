package dev.ringpoll.jdk;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/**
 * The only use of the JDK's internals: a scheduler of our own for virtual threads, their carrier, their state, and
 * pinning.
 */
public final class VirtualThreads {
    /** Holds a failure as a value: had the initialiser thrown, later callers would get a bare NoClassDefFoundError. */
    private static final Internals INTERNALS = lookUp();

    /**
     * From JDK 26, a virtual thread unmounts while it waits for another thread's class initialiser, which can happen at
     * any first use of a class.
     */
    private static final boolean CLASS_INIT_UNMOUNTS = Runtime.version().feature() >= 26;

    private sealed interface Internals {}

    /** A record, because the JIT compiler treats a record's fields as constants and so inlines the handle. */
    private record Found(
            Constructor<?> builder,
            MethodHandle currentCarrier,
            MethodHandle pin,
            MethodHandle unpin,
            MethodHandle state,
            int startedState,
            int yieldedState,
            Class<?> poller)
            implements Internals {}

    private record Missing(Exception cause) implements Internals {}

    private VirtualThreads() {}

    public static ThreadFactory factory(Executor scheduler) {
        try {
            return ((Thread.Builder.OfVirtual) internals().builder().newInstance(scheduler)).factory();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot give virtual threads a scheduler", e);
        }
    }

    /** The platform thread under the caller. For a virtual thread the answer holds until it next blocks or yields. */
    public static Thread currentCarrier() {
        try {
            return (Thread) internals().currentCarrier().invokeExact();
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    /** Whether the task that the JDK has given to a scheduler is a thread's first turn. */
    public static boolean hasNeverRun(Runnable task) {
        return stateOf(task) == internals().startedState();
    }

    /** Whether the task's thread is runnable because it called {@link Thread#yield}. */
    public static boolean hasYielded(Runnable task) {
        return stateOf(task) == internals().yieldedState();
    }

    private static int stateOf(Runnable task) {
        try {
            return (int) internals().state().invokeExact(task);
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    /** Keeps a virtual thread on its carrier until {@link #unpin}, provided that it neither blocks nor yields. */
    public static void pin() {
        if (CLASS_INIT_UNMOUNTS) {
            callOnVirtualThread(internals().pin());
        }
    }

    public static void unpin() {
        if (CLASS_INIT_UNMOUNTS) {
            callOnVirtualThread(internals().unpin());
        }
    }

    private static void callOnVirtualThread(MethodHandle method) {
        Thread current = Thread.currentThread();
        try {
            if (current.isVirtual()) {
                method.invokeExact(current);
            }
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    /**
     * Starts the JDK's own socket pollers. They are virtual threads, which inherit the scheduler of the virtual thread
     * that creates them, so the caller must be a platform thread or they would block one of our processors.
     */
    public static void startJdkPollers() {
        try {
            Class.forName(internals().poller().getName());
        } catch (ClassNotFoundException e) {
            throw new AssertionError("the class is already loaded", e);
        }
    }

    private static Found internals() {
        if (INTERNALS instanceof Found found) {
            return found;
        }
        JvmRequirements.checkAccess();
        Exception cause = ((Missing) INTERNALS).cause();
        throw new UnsupportedOperationException("the JDK lacks an internal that ringpoll uses: " + cause, cause);
    }

    private static Internals lookUp() {
        try {
            Constructor<?> builder = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            builder.setAccessible(true);
            MethodHandle currentCarrier = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
                    .findStatic(Thread.class, "currentCarrierThread", MethodType.methodType(Thread.class));
            return new Found(
                    builder,
                    currentCarrier,
                    virtualThreadMethod("disableSuspendAndPreempt"),
                    virtualThreadMethod("enableSuspendAndPreempt"),
                    TaskState.reader(
                            field(virtualThreadType(), "runContinuation"), field(virtualThreadType(), "state")),
                    field(virtualThreadType(), "STARTED").getInt(null),
                    field(virtualThreadType(), "YIELDED").getInt(null),
                    Class.forName("sun.nio.ch.Poller", false, null));
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            return new Missing(e);
        }
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static Class<?> virtualThreadType() throws ClassNotFoundException {
        return Class.forName("java.lang.VirtualThread");
    }

    /** Continuation.pin itself is in a package that would need a JVM flag of its own. */
    private static MethodHandle virtualThreadMethod(String name) throws ReflectiveOperationException {
        Class<?> type = virtualThreadType();
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                .findVirtual(type, name, MethodType.methodType(void.class))
                .asType(MethodType.methodType(void.class, Thread.class));
    }
}

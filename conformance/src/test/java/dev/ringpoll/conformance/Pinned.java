package dev.ringpoll.conformance;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Runs code above a native frame, so that its virtual thread cannot unmount. */
final class Pinned {
    private static final FunctionDescriptor VOID = FunctionDescriptor.ofVoid();
    private static final MethodHandle DOWNCALL = Linker.nativeLinker().downcallHandle(VOID);

    private Pinned() {}

    /** The action must not throw, or the JVM ends. */
    static void run(Runnable action) {
        try (Arena arena = Arena.ofConfined()) {
            MethodHandle target = MethodHandles.lookup().bind(action, "run", MethodType.methodType(void.class));
            MemorySegment upcall = Linker.nativeLinker().upcallStub(target, VOID, arena);
            DOWNCALL.invokeExact(upcall);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}

package dev.ringpoll.linux;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.jdk.VirtualThreads;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A daemon thread with its own <i>call state</i>: native memory for {@code errno} and for one system call's arguments.
 * The virtual threads that it carries share that.
 *
 * <p>Any other thread gets a call state at its first system call, from an automatic arena. Making such an arena takes
 * the lock of the JDK's common cleaner, which a virtual thread may hold or be next in line for. So a thread that virtual
 * threads depend on must be of this class, or make only {@link Syscalls#callAndForget}.
 */
public abstract class SyscallThread extends Thread {
    private static final long SCRATCH_OFFSET =
            Math.ceilDiv(Linker.Option.captureStateLayout().byteSize(), Long.BYTES) * Long.BYTES;
    private static final long STATE_BYTES = Memory.CACHE_LINE_BYTES;

    /** Takes the {@code errno} of calls whose result nobody reads. Any number of threads write it at once. */
    static final MemorySegment DISCARDED_STATE = newCallState(Arena.global());

    private static final ThreadLocal<MemorySegment> OTHER_THREADS_STATE =
            ThreadLocal.withInitial(() -> newCallState(Arena.ofAuto()));
    /** Those of threads that have ended. There are never more than the most threads that have run at once. */
    private static final Queue<MemorySegment> UNUSED_STATES = new ConcurrentLinkedQueue<>();

    /** Replaced before the thread starts. */
    private MemorySegment callState = DISCARDED_STATE;

    @SuppressWarnings("this-escape") // setDaemon is final, and only sets a field.
    protected SyscallThread(String name) {
        super(null, null, name, 0, false);
        setDaemon(true);
    }

    /** The thread's body. */
    protected abstract void work();

    /** Room for 48 bytes of a system call's arguments. A virtual thread must stay on its carrier until the call. */
    public static long scratchAddress() {
        return currentCallState().address() + SCRATCH_OFFSET;
    }

    @Override
    public final void start() {
        MemorySegment unused = UNUSED_STATES.poll();
        callState = unused != null ? unused : newCallState(Arena.global());
        try {
            super.start();
        } catch (OutOfMemoryError noThread) {
            UNUSED_STATES.add(callState);
            throw noThread;
        }
    }

    @Override
    public final void run() {
        if (callState.equals(DISCARDED_STATE)) {
            throw new IllegalStateException("an executor cannot start this thread, since it bypasses start()");
        }
        try {
            work();
        } finally {
            FullHeap.add(UNUSED_STATES, callState);
        }
    }

    static MemorySegment currentCallState() {
        return VirtualThreads.currentCarrier() instanceof SyscallThread thread
                ? thread.callState
                : OTHER_THREADS_STATE.get();
    }

    private static MemorySegment newCallState(Arena arena) {
        return arena.allocate(STATE_BYTES, Memory.CACHE_LINE_BYTES);
    }
}

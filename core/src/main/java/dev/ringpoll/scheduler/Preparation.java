package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.SYS_write;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.linux.KernelThreads;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.thread.OwnThread;
import dev.ringpoll.thread.Parking;
import dev.ringpoll.thread.StackRoom;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;

/** What must have run once in this JVM before any carrier starts. */
final class Preparation {
    private Preparation() {}

    static void run() throws IOException {
        boolean _ = OwnThread.call(() -> {
            onPlatformThread();
            return true;
        });
    }

    private static void onPlatformThread() {
        VirtualThreads.startJdkPollers();
        // These link their downcalls and helpers now, while the heap and the stack have room.
        StackRoom.require();
        LockSupport.unpark(Thread.currentThread());
        boolean _ = Parking.parkUninterruptibly(Preparation.class);
        KernelThreads.isRunnable(KernelThreads.currentId());
        KernelThreads.cpuNanos(KernelThreads.currentId());
        KernelThreads.delayNanos(KernelThreads.currentId());
        FullHeap.add(new ArrayDeque<>(), Preparation.class);
        // Linking a downcall also takes locks, and a processor's loop makes these. The descriptor is not a valid one.
        Syscalls.fast(SYS_write, -1, 0, 0, 0, 0, 0);
        Syscalls.fast(SYS_write, -1, new byte[1], 0, 0, 0, 0, 0);
        Syscalls.fast(SYS_write, -1, new byte[1], 1, 0, 0, 0, 0);
        Syscalls.fast(SYS_write, -1, MemorySegment.ofArray(new byte[1]), 0, 0, 0, 0);
        Syscalls.callAndForget(SYS_write, -1, 0, 0);
    }
}

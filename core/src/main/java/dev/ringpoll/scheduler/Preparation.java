package dev.ringpoll.scheduler;

import static dev.ringpoll.linux.Abi.SYS_write;

import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.jdk.Parking;
import dev.ringpoll.jdk.StackSplit;
import dev.ringpoll.jdk.VirtualThreads;
import dev.ringpoll.linux.KernelThreads;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;

/** What must have run once in this JVM before any carrier starts. */
final class Preparation {
    private Preparation() {}

    /** @throws OutOfMemoryError if the system has no thread for it */
    static void run() throws IOException {
        try {
            CompletableFuture.runAsync(
                            Preparation::onPlatformThread,
                            task -> Thread.ofPlatform().start(task))
                    .join();
        } catch (CompletionException e) {
            throw new IOException("cannot prepare the scheduler: " + e.getCause(), e.getCause());
        }
    }

    private static void onPlatformThread() {
        VirtualThreads.startJdkPollers();
        // These link their downcalls and helpers now, while the heap and the stack have room.
        StackSplit.make();
        LockSupport.unpark(Thread.currentThread());
        boolean _ = Parking.parkUninterruptibly(Preparation.class);
        KernelThreads.isSleeping(KernelThreads.currentId());
        FullHeap.add(new ArrayDeque<>(), Preparation.class);
        // Linking a downcall also takes locks, and a processor's loop makes these. The descriptor is not a valid one.
        Syscalls.fast(SYS_write, -1, 0, 0, 0, 0, 0);
        Syscalls.fast(SYS_write, -1, new byte[1], 0, 0, 0, 0, 0);
        Syscalls.fast(SYS_write, -1, new byte[1], 1, 0, 0, 0, 0);
        Syscalls.callAndForget(SYS_write, -1, 0, 0);
    }
}

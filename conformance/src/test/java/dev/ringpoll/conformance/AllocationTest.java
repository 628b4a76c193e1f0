package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Runs in a fresh JVM, where the compiler has seen one configuration, as it has in a server. */
class AllocationTest {
    private static final int ROUNDS = 10_000;

    interface Io {
        int on(FD fd) throws IOException;
    }

    @EveryPolicy
    void aParkingReadAndAWriteAllocateAtMostAByteMoreThanParkAndUnpark(Config config) throws Exception {
        if (config.isUring()) {
            Config.requireUring();
        }
        Child.of(AllocationTest.class, config.name()).succeeds();
    }

    public static void main(String[] args) throws IOException {
        try (Rig rig = new Rig(Config.valueOf(args[0]).builder().processors(1).handoff(false))) {
            double bare = Double.MAX_VALUE;
            for (int i = 0; i < 5; i++) {
                bare = Math.min(bare, bytesPerOperation(rig, () -> parkPingPong(rig)));
            }
            byte[] array = new byte[64];
            ByteBuffer direct = ByteBuffer.allocateDirect(64);
            MemorySegment segment = Arena.global().allocate(64);
            check(rig, "byte[]", bare, fd -> fd.read(array), fd -> fd.write(array));
            check(rig, "direct buffer", bare, fd -> fd.read(direct.clear()), fd -> fd.write(direct.clear()));
            check(rig, "native segment", bare, fd -> fd.read(segment), fd -> fd.write(segment));
        }
    }

    /** Warm-up lasts until the target is met, since how long compiling takes depends on the machine's load. */
    private static void check(Rig rig, String memory, double bare, Io read, Io write) throws IOException {
        Rig.Pair pair = rig.pair(Transport.IPV4);
        double least = Double.MAX_VALUE;
        for (int attempt = 0; attempt < 60 && least > bare + 1; attempt++) {
            long runs = rig.count(Counter.THREADS_RUN);
            least = Math.min(least, bytesPerOperation(rig, () -> ioPingPong(rig, pair, read, write)));
            assertThat(rig.count(Counter.THREADS_RUN) - runs)
                    .as("reads that parked")
                    .isGreaterThan(ROUNDS);
        }
        assertThat(least).as("bytes an operation with a %s", memory).isLessThanOrEqualTo(bare + 1);
    }

    private static double bytesPerOperation(Rig rig, Supplier<List<Task<Void>>> pingPong) {
        rig.run(Thread::yield).get();
        long[] carriers = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("ringpoll-carrier"))
                .mapToLong(Thread::threadId)
                .toArray();
        assertThat(carriers).isNotEmpty();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = LongStream.of(threads.getThreadAllocatedBytes(carriers)).sum();
        Task.joinAll(pingPong.get());
        return (LongStream.of(threads.getThreadAllocatedBytes(carriers)).sum() - before) / (2.0 * ROUNDS);
    }

    private static List<Task<Void>> ioPingPong(Rig rig, Rig.Pair pair, Io read, Io write) {
        return List.of(
                rig.run(() -> {
                    for (int i = 0; i < ROUNDS; i++) {
                        read.on(pair.far());
                        write.on(pair.far());
                    }
                }),
                rig.run(() -> {
                    for (int i = 0; i < ROUNDS; i++) {
                        write.on(pair.near());
                        read.on(pair.near());
                    }
                }));
    }

    private static List<Task<Void>> parkPingPong(Rig rig) {
        AtomicInteger turn = new AtomicInteger(-1);
        Thread[] players = new Thread[2];
        List<Task<Void>> tasks = IntStream.of(0, 1)
                .mapToObj(me -> rig.run(() -> {
                    for (int i = 0; i < ROUNDS; i++) {
                        while (turn.get() != me) {
                            LockSupport.park();
                        }
                        turn.set(1 - me);
                        LockSupport.unpark(players[1 - me]);
                    }
                }))
                .toList();
        Arrays.setAll(players, i -> tasks.get(i).thread);
        turn.set(0);
        LockSupport.unpark(players[0]);
        return tasks;
    }
}

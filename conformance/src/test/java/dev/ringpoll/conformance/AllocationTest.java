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
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Runs in a fresh JVM, where the compiler has seen one configuration, as it has in a server. */
class AllocationTest {
    private static final int ROUNDS = 10_000;

    /** A read and a write on one end's own buffer. */
    private record End(Task.Action read, Task.Action write) {
        static End of(FD fd, Memory memory) {
            byte[] array = new byte[64];
            ByteBuffer direct = ByteBuffer.allocateDirect(64);
            MemorySegment segment = Arena.global().allocate(64);
            return switch (memory) {
                case ARRAY -> new End(() -> fd.read(array), () -> fd.write(array));
                case DIRECT_BUFFER -> new End(() -> fd.read(direct.clear()), () -> fd.write(direct.clear()));
                default -> new End(() -> fd.read(segment), () -> fd.write(segment));
            };
        }
    }

    @EveryPolicy
    void aParkingReadAndAWriteAllocateAtMostAByteMoreThanParkAndUnpark(Config config) throws Exception {
        config.assumeAvailable();
        ChildJvm.of(AllocationTest.class, config.name()).succeeds();
    }

    public static void main(String[] args) throws IOException {
        try (RuntimeFixture fixture = new RuntimeFixture(
                Config.valueOf(args[0]).builder().processors(1).handoff(false))) {
            double bare = Double.MAX_VALUE;
            for (int i = 0; i < 5; i++) {
                bare = Math.min(bare, bytesPerOperation(fixture, () -> parkPingPong(fixture)));
            }
            double target = bare + 1;
            Map<Memory, Double> allocated = new EnumMap<>(Memory.class);
            for (Memory memory : List.of(Memory.ARRAY, Memory.DIRECT_BUFFER, Memory.GLOBAL_SEGMENT)) {
                allocated.put(memory, leastAllocated(fixture, memory, target));
            }
            assertThat(Collections.max(allocated.values()))
                    .as("bytes an operation: %s", allocated)
                    .isLessThanOrEqualTo(target);
        }
    }

    /** Warm-up lasts until the target is met, since how long compiling takes depends on the machine's load. */
    private static double leastAllocated(RuntimeFixture fixture, Memory memory, double target) throws IOException {
        RuntimeFixture.Pair pair = fixture.pair(Transport.IPV4);
        End near = End.of(pair.near(), memory);
        End far = End.of(pair.far(), memory);
        double least = Double.MAX_VALUE;
        for (int attempt = 0; attempt < 40 && least > target; attempt++) {
            long runs = fixture.count(Counter.THREADS_RUN);
            least = Math.min(least, bytesPerOperation(fixture, () -> ioPingPong(fixture, near, far)));
            assertThat(fixture.count(Counter.THREADS_RUN) - runs)
                    .as("reads that parked")
                    .isGreaterThan(ROUNDS);
        }
        return least;
    }

    private static double bytesPerOperation(RuntimeFixture fixture, Supplier<List<Task<Void>>> pingPong) {
        fixture.run(Thread::yield).get();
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

    private static List<Task<Void>> ioPingPong(RuntimeFixture fixture, End near, End far) {
        return List.of(
                fixture.run(() -> {
                    for (int i = 0; i < ROUNDS; i++) {
                        far.read().run();
                        far.write().run();
                    }
                }),
                fixture.run(() -> {
                    for (int i = 0; i < ROUNDS; i++) {
                        near.write().run();
                        near.read().run();
                    }
                }));
    }

    private static List<Task<Void>> parkPingPong(RuntimeFixture fixture) {
        AtomicInteger turn = new AtomicInteger(-1);
        Thread[] players = new Thread[2];
        List<Task<Void>> tasks = IntStream.of(0, 1)
                .mapToObj(me -> fixture.run(() -> {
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

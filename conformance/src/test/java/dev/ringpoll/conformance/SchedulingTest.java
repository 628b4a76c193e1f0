package dev.ringpoll.conformance;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringpoll.Counter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What programs that were written for the JDK's scheduler need of this one. */
class SchedulingTest {
    @EveryBackend
    void aWokenThreadGoesBeforeNewOnes(Config config) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(config.builder().processors(1).handoff(false))) {
            Queue<String> order = new ConcurrentLinkedQueue<>();
            Semaphore wake = new Semaphore(0);
            Task<Void> woken = fixture.run(() -> {
                        wake.acquire();
                        order.add("woken");
                    })
                    .blocked();
            List<Task<Void>> started = fixture.call(() -> {
                        List<Task<Void>> tasks = many(100, fixture, () -> order.add("new"));
                        wake.release();
                        return tasks;
                    })
                    .get();
            woken.get();
            Task.joinAll(started);
            assertThat(order).hasSize(101).first().isEqualTo("woken");
        }
    }

    @EveryBackend
    void aTreeOfThreadsDoesNotExistAllAtOnce(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(2)) {
            Gauge alive = new Gauge();
            fixture.run(() -> grow(5, alive)).get();
            assertThat(alive.peak.get()).isLessThan(50_000);
        }
    }

    @EveryBackend
    void whileLongTasksKeepFinishingAtMostTwiceTheProcessorsAndTwoCompute(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            fixture.echo(fixture.link().fd());
            Gauge computing = new Gauge();
            Task.joinAll(many(12, fixture, () -> {
                computing.enter();
                spin(Duration.ofMillis(120));
                computing.leave();
            }));
            assertThat(computing.peak.get()).isBetween(2, 4);
        }
    }

    @EveryBackend
    void threadsThatNeverFinishStarveNeitherIoNorTimersNorNewThreads(Config config) throws IOException {
        AtomicBoolean released = new AtomicBoolean();
        try (RuntimeFixture fixture = config.start(1)) {
            Link link = fixture.link();
            fixture.echo(link.fd());
            List<Task<Void>> endless = many(5, fixture, () -> {
                while (!released.get()) {
                    Thread.onSpinWait();
                }
            });
            fixture.run(() -> Thread.sleep(1)).get();
            link.ping(0);
            released.set(true);
            Task.joinAll(endless);
        } finally {
            released.set(true);
        }
    }

    /** The turn is too short to lose its processor for its length alone. */
    @EveryBackend
    void socketsAndTimersAreServedDuringALongTurnIfACpuIsFree(Config config) throws IOException {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "one CPU is never free");
        try (RuntimeFixture fixture = config.start(2)) {
            Wait.until(
                    "a thread reads and sleeps within another's turn",
                    () -> fixture.call(() -> {
                                RuntimeFixture.Pair pair = fixture.pair(Transport.IPV4);
                                Task<Void> reader = fixture.run(() -> {
                                    pair.near().read(new byte[1]);
                                    Thread.sleep(Duration.ofNanos(1000));
                                });
                                Thread.sleep(2);
                                pair.far().write(new byte[1]);
                                spin(Duration.ofMillis(6));
                                boolean served = reader.isDone();
                                reader.get();
                                pair.near().close();
                                pair.far().close();
                                return served;
                            })
                            .get());
        }
    }

    @EveryBackend
    void aPassEndsAfterItsFirstSlowTurn(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            Wait.until("each slow turn has a pass of its own", () -> {
                Queue<Long> passes = new ConcurrentLinkedQueue<>();
                Task.joinAll(fixture.call(() -> {
                            many(7, fixture, () -> {});
                            return many(8, fixture, () -> {
                                passes.add(fixture.count(Counter.PASSES));
                                spin(Duration.ofMillis(3));
                            });
                        })
                        .get());
                return passes.stream().distinct().count() == 8;
            });
        }
    }

    @EveryBackend
    void aPinnedThreadGetsAMonitorWhoseOwnerIsQueuedBehindIt(Config config) throws IOException {
        Object monitor = new Object();
        try (RuntimeFixture fixture = config.start(1)) {
            fixture.run(() -> {
                        for (int i = 0; i < 20; i++) {
                            Task<Void> pinned;
                            synchronized (monitor) {
                                pinned = fixture.run(() -> Pinned.run(() -> {
                                    synchronized (monitor) {
                                        monitor.notifyAll();
                                    }
                                }));
                                while (pinned.thread.getState() != Thread.State.BLOCKED) {
                                    Thread.yield();
                                }
                            }
                            pinned.get();
                        }
                    })
                    .get();
            assertThat(fixture.count(Counter.HANDOFFS)).isGreaterThanOrEqualTo(20);
        }
    }

    @EveryBackend
    void sleepsAndTimedWaitsUseTheProcessorsTimers(Config config) throws IOException {
        assumeTrue(Runtime.version().feature() == 25, "later JDKs keep these timers to themselves");
        try (RuntimeFixture fixture = config.start(1)) {
            for (Task.Action wait : timedWaits(Duration.ofMillis(2))) {
                fixture.run(() -> {
                            long fired = fixture.count(Counter.TIMERS_FIRED);
                            long startNanos = System.nanoTime();
                            for (int i = 0; i < 10; i++) {
                                wait.run();
                            }
                            assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
                                    .isGreaterThanOrEqualTo(Duration.ofMillis(20));
                            // The last is counted only when its thread has been woken.
                            assertThat(fixture.count(Counter.TIMERS_FIRED) - fired)
                                    .isGreaterThanOrEqualTo(9);
                        })
                        .get();
            }
        }
    }

    @EveryBackend
    void timedWaitsOutliveTheRuntime(Config config) throws IOException {
        List<Task<Void>> waiting = new ArrayList<>();
        try (RuntimeFixture fixture = config.start(2)) {
            for (Task.Action wait : timedWaits(Duration.ofMillis(100))) {
                waiting.addAll(many(50, fixture, () -> {
                    long startNanos = System.nanoTime();
                    wait.run();
                    wait.run();
                    assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
                            .isGreaterThanOrEqualTo(Duration.ofMillis(200));
                }));
            }
        }
        Task.joinAll(waiting);
    }

    @EveryBackend
    void aSleepForEverDelaysNoOtherAndEndsAtAnInterrupt(Config config) throws IOException {
        try (RuntimeFixture fixture = config.start(1)) {
            Task<Void> forEver = fixture.run(() -> Thread.sleep(Long.MAX_VALUE));
            Wait.until("it sleeps", () -> forEver.thread.getState() == Thread.State.TIMED_WAITING);
            fixture.run(() -> Thread.sleep(1)).get();
            forEver.thread.interrupt();
            assertThat(forEver.failure()).isInstanceOf(InterruptedException.class);
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Nobody notifies it.
    private static List<Task.Action> timedWaits(Duration time) {
        return List.of(
                () -> Thread.sleep(time),
                () -> assertThat(new Semaphore(0).tryAcquire(time.toNanos(), NANOSECONDS))
                        .isFalse(),
                () -> {
                    Object monitor = new Object();
                    synchronized (monitor) {
                        monitor.wait(time.toMillis());
                    }
                });
    }

    private static void grow(int depth, Gauge alive) throws InterruptedException {
        Semaphore ended = new Semaphore(0);
        int children = depth == 0 ? 0 : 10;
        for (int i = 0; i < children; i++) {
            alive.enter();
            Task.run(Thread.ofVirtual().factory(), () -> {
                grow(depth - 1, alive);
                alive.leave();
                ended.release();
            });
        }
        ended.acquire(children);
    }

    private static List<Task<Void>> many(int count, RuntimeFixture fixture, Task.Action action) {
        return Stream.generate(() -> fixture.run(action)).limit(count).toList();
    }

    private static void spin(Duration time) {
        for (long start = System.nanoTime(); System.nanoTime() - start < time.toNanos(); ) {
            Thread.onSpinWait();
        }
    }

    private static final class Gauge {
        final AtomicInteger peak = new AtomicInteger();
        private final AtomicInteger now = new AtomicInteger();

        void enter() {
            peak.accumulateAndGet(now.incrementAndGet(), Math::max);
        }

        void leave() {
            now.decrementAndGet();
        }
    }
}

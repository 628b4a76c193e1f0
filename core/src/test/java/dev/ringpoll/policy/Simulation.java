package dev.ringpoll.policy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A discrete-event simulation of an echo server, in which the real {@link Balancer} and {@link StallPolicy} decide. The
 * loop and the monitor are models of the real ones. Every processor and displaced thread has a CPU, and caches and the
 * memory bus cost nothing.
 */
final class Simulation implements Balancer.Peers {
    private static final long WAKE_NANOS = 10_000;
    private static final long WAKE_CPU_NANOS = 3_000;
    private static final long POLL_NANOS = 500;
    private static final long EVENT_NANOS = 200;
    private static final long STEAL_NANOS = 100;
    private static final long MOVE_NANOS = 8_000;
    private static final long SAMPLE_NANOS = 15_000_000;
    private static final long PASS_NANOS = 250_000;
    private static final int EVENTS_PER_POLL = 64;
    /** A wait that is longer than this counts as long. */
    private static final long LONG_WAIT_NANOS = 1_000_000;

    private final SplittableRandom random;
    private final Balancer balancer;
    private final StallPolicy stalls;
    private final List<Processor> processors;
    private final List<Connection> connections;
    private final PriorityQueue<Event> events = new PriorityQueue<>();

    private long now;
    private long order;
    private int displaced;
    private boolean inDoubt;
    private long sampledAt;
    private Totals totals = new Totals();

    private record Event(long nanos, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return nanos != other.nanos ? Long.compare(nanos, other.nanos) : Long.compare(order, other.order);
        }
    }

    /** What happened during one {@link #run}. */
    static final class Totals {
        long served;
        long servedByFirst;
        long serviceNanos;
        long moves;
        /** The times that the policy looked at or woke a processor. */
        long peerCalls;
        /** Requests that waited long for their turn, although nothing was ahead of them on their connection. */
        long longWaits;

        double per(long count) {
            return (double) count / served;
        }
    }

    private static final class Connection {
        int home;
        int requests;
        long readySince;
    }

    /** All connections begin on the first processor, as they do after a light load. */
    Simulation(int size, int connectionCount, long seed) {
        random = new SplittableRandom(seed);
        balancer = new Balancer(size, size, this);
        stalls = new StallPolicy(size, size, 0);
        processors = IntStream.range(0, size).mapToObj(Processor::new).toList();
        connections = Stream.generate(Connection::new).limit(connectionCount).toList();
        processors.forEach(Processor::poll);
        after(0, () -> look(0));
    }

    Totals run(Traffic traffic, long nanos) {
        totals = new Totals();
        processors.forEach(processor -> processor.traffic = traffic);
        long end = now + nanos;
        long arrival = traffic.nextArrival(now, processors.size(), random);
        while (Math.min(arrival, events.element().nanos) < end) {
            if (arrival < events.element().nanos) {
                now = arrival;
                Connection connection = connections.get(traffic.nextConnection(connections.size(), random));
                if (connection.requests++ == 0) {
                    becomeReady(connection);
                }
                arrival = traffic.nextArrival(now, processors.size(), random);
            } else {
                Event event = events.remove();
                now = event.nanos;
                event.action.run();
            }
        }
        now = end;
        return totals;
    }

    @Override
    public boolean isAsleep(int index) {
        totals.peerCalls++;
        return processors.get(index).asleep;
    }

    @Override
    public boolean wake(int index) {
        totals.peerCalls++;
        return processors.get(index).wake();
    }

    @Override
    public int runnable(int index) {
        totals.peerCalls++;
        return processors.get(index).queue.size();
    }

    private void after(long nanos, Runnable action) {
        events.add(new Event(now + nanos, order++, action));
    }

    private void becomeReady(Connection connection) {
        connection.readySince = now;
        Processor home = processors.get(connection.home);
        home.ready.add(connection);
        home.wake();
    }

    private void look(long elapsedNanos) {
        int awake =
                (int) processors.stream().filter(processor -> !processor.asleep).count();
        boolean freeCpu = stalls.hasFreeCpu(Math.max(1, awake + displaced));
        boolean inTurn = false;
        for (Processor processor : processors) {
            inTurn |= processor.inspect(elapsedNanos, freeCpu);
        }
        if (displaced > 0) {
            stalls.sawLongTurn(now, elapsedNanos);
        }
        if (now - sampledAt >= SAMPLE_NANOS) {
            long delayNanos = processors.stream()
                    .skip(1)
                    .mapToLong(processor -> processor.delayNanos)
                    .sum();
            balancer.sampled(
                    now - sampledAt,
                    processors.stream().mapToLong(Processor::takeCpuNanos).toArray(),
                    delayNanos);
            sampledAt = now;
        }
        inDoubt = inTurn && !inDoubt;
        long pauseNanos = stalls.pauseNanos(now, freeCpu, inDoubt);
        after(pauseNanos, () -> look(pauseNanos));
    }

    private final class Processor {
        final int index;
        /** Connections with an event that no poll has taken. */
        final Deque<Connection> ready = new ArrayDeque<>();

        final Deque<Connection> queue = new ArrayDeque<>();
        Traffic traffic;
        boolean asleep;
        boolean pollWasFull;
        long cpuNanos;
        long delayNanos;

        long passStart;
        int runnable;
        int ran;

        /** Null between turns. */
        Object turn;

        Object turnSeen;
        long computedNanos;

        Processor(int index) {
            this.index = index;
        }

        boolean wake() {
            if (!asleep) {
                return false;
            }
            asleep = false;
            cpuNanos += WAKE_CPU_NANOS;
            delayNanos += WAKE_NANOS - WAKE_CPU_NANOS;
            after(WAKE_NANOS, this::poll);
            return true;
        }

        void poll() {
            int taken = Math.min(ready.size(), EVENTS_PER_POLL);
            pollWasFull = taken == EVENTS_PER_POLL;
            for (int i = 0; i < taken; i++) {
                queue.add(ready.remove());
            }
            long nanos = POLL_NANOS + taken * EVENT_NANOS + (queue.isEmpty() ? STEAL_NANOS * steal() : 0);
            cpuNanos += nanos;
            if (queue.isEmpty()) {
                asleep = true;
                asleep = balancer.maySleep(index);
            }
            if (!asleep) {
                after(nanos, this::beginPass);
            }
        }

        private int steal() {
            int victim = balancer.victimFor(index);
            if (victim == Balancer.NONE) {
                return 0;
            }
            Deque<Connection> other = processors.get(victim).queue;
            for (int half = (other.size() + 1) / 2; half > 0; half--) {
                queue.add(other.remove());
            }
            balancer.stole(index, victim, queue.size());
            return queue.size();
        }

        private void beginPass() {
            passStart = now;
            runnable = queue.size();
            ran = 0;
            if (runnable > 0 && balancer.beginPass(index, runnable - 1) && pollWasFull) {
                poll();
            } else {
                nextTurn();
            }
        }

        private void nextTurn() {
            if (queue.isEmpty() || now - passStart > PASS_NANOS) {
                if (ran > 0) {
                    balancer.endPass(index, runnable, ran, now - passStart);
                }
                poll();
                return;
            }
            Connection connection = queue.remove();
            ran++;
            totals.longWaits += now - connection.readySince > LONG_WAIT_NANOS ? 1 : 0;
            long serviceNanos = traffic.nextServiceNanos(random);
            long nanos = serviceNanos + move(connection, balancer.beginTurn(index));
            cpuNanos += nanos;
            turn = connection;
            turnSeen = null;
            after(nanos, () -> endTurn(connection, serviceNanos));
        }

        private long move(Connection connection, int home) {
            if (home == Balancer.NONE || home == connection.home) {
                return 0;
            }
            connection.home = home;
            totals.moves++;
            return MOVE_NANOS;
        }

        @SuppressWarnings("ReferenceEquality")
        private void endTurn(Connection connection, long serviceNanos) {
            totals.served++;
            totals.servedByFirst += index == 0 ? 1 : 0;
            totals.serviceNanos += serviceNanos;
            if (--connection.requests > 0) {
                becomeReady(connection);
            }
            if (turn == connection) {
                turn = null;
                nextTurn();
            } else {
                displaced--;
            }
        }

        /** Returns whether a turn is under way. */
        boolean inspect(long elapsedNanos, boolean freeCpu) {
            if (turn == null || turnSeen == null) {
                turnSeen = turn;
                computedNanos = 0;
                return turn != null;
            }
            computedNanos += elapsedNanos;
            stalls.sawLongTurn(now, elapsedNanos);
            balancer.stalled(index);
            if (!queue.isEmpty()) {
                balancer.wakeHelper(index, processors.size());
            }
            if (stalls.hasUsedItsSlice(computedNanos, true, freeCpu, 0) && stalls.allows(displaced + 1)) {
                displaced++;
                turn = null;
                after(WAKE_NANOS, this::poll);
            }
            return true;
        }

        long takeCpuNanos() {
            long used = cpuNanos;
            cpuNanos = 0;
            delayNanos = 0;
            return used;
        }
    }
}

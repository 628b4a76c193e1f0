package dev.ringpoll.scheduler;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/**
 * A thief takes from a full queue while its holder adds, which grows the queue or reuses a slot, and takes too. Each
 * thread must come out once, and each taker must get its threads in order.
 */
@JCStressTest
@Outcome(id = "each once", expect = ACCEPTABLE, desc = "Nothing was lost or repeated.")
@Outcome(expect = FORBIDDEN, desc = "A thread was lost, run twice or overtaken.")
@State
public class StealAgainstAdd {
    private static final int INITIAL_CAPACITY = 256;
    private static final List<Numbered> THREADS = Stream.iterate(0, number -> number + 1)
            .limit(INITIAL_CAPACITY + 2)
            .map(Numbered::new)
            .toList();

    private final RunQueue queue = new RunQueue(true);
    private final List<Runnable> stolen = new ArrayList<>();
    private final List<Runnable> kept = new ArrayList<>();

    private record Numbered(int number) implements Runnable {
        @Override
        public void run() {}
    }

    public StealAgainstAdd() {
        THREADS.subList(0, INITIAL_CAPACITY).forEach(queue::add);
    }

    @Actor
    public void holder() {
        queue.add(THREADS.get(INITIAL_CAPACITY));
        kept.add(queue.take());
        queue.sweep();
        queue.add(THREADS.get(INITIAL_CAPACITY + 1));
    }

    @Actor
    public void thief() {
        for (Runnable thread = queue.take(); thread != null && stolen.size() <= THREADS.size(); thread = queue.take()) {
            stolen.add(thread);
        }
    }

    @Arbiter
    public void judge(L_Result result) {
        kept.removeIf(thread -> thread == null);
        while (queue.size() > 0) {
            kept.add(queue.take());
        }
        result.r1 = interleaveToAllThreads() ? "each once" : "lost, repeated or out of order";
    }

    private boolean interleaveToAllThreads() {
        int fromStolen = 0;
        int fromKept = 0;
        for (Numbered thread : THREADS) {
            if (fromStolen < stolen.size() && thread.equals(stolen.get(fromStolen))) {
                fromStolen++;
            } else if (fromKept < kept.size() && thread.equals(kept.get(fromKept))) {
                fromKept++;
            } else {
                return false;
            }
        }
        return stolen.size() + kept.size() == THREADS.size();
    }
}

package dev.ringpoll.scheduler;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;

/** A thief and the holder empty a queue from its two ends. The result is how often each thread came out. */
@JCStressTest
@Outcome(id = "1, 1, 1", expect = ACCEPTABLE, desc = "Nothing was lost or repeated.")
@Outcome(expect = FORBIDDEN, desc = "A thread was lost or run twice.")
@State
public class StealAgainstTakeNewest {
    private static final List<Runnable> THREADS = List.of(() -> {}, () -> {}, () -> {});

    private final RunQueue queue = new RunQueue(true);
    private final List<Runnable> stolen = new ArrayList<>();
    private final List<Runnable> kept = new ArrayList<>();

    public StealAgainstTakeNewest() {
        THREADS.forEach(queue::add);
    }

    @Actor
    public void holder() {
        for (int i = 0; i < THREADS.size(); i++) {
            kept.add(queue.takeNewest());
        }
    }

    @Actor
    public void thief() {
        for (int i = 0; i < THREADS.size(); i++) {
            stolen.add(queue.take());
        }
    }

    @Arbiter
    public void judge(III_Result result) {
        kept.addAll(stolen);
        result.r1 = Collections.frequency(kept, THREADS.get(0));
        result.r2 = Collections.frequency(kept, THREADS.get(1));
        result.r3 = Collections.frequency(kept, THREADS.get(2));
    }
}

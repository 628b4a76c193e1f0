package dev.ringpoll.uring.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.kernel.UringAbi;
import dev.ringpoll.uring.policy.StagingBuffers;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/**
 * A read waits in a real ring, on an eventfd. Its owner cancels it from another thread while the data arrives. The data
 * must end up in exactly one place, and the owner must be told which.
 */
@JCStressTest
@Outcome(id = "read, data taken", expect = ACCEPTABLE, desc = "The completion won.")
@Outcome(id = "cancelled, data left", expect = ACCEPTABLE, desc = "The cancel won.")
@Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The owner parked after the end.")
@Outcome(expect = FORBIDDEN, desc = "Data was lost, or the owner left before the end.")
@State
public class CancelAgainstCompletion {
    private static final ManualProcessor PROCESSOR = new ManualProcessor();
    private static final Ring RING = Fixtures.unchecked(CancelAgainstCompletion::openRing);
    private static final Rings RINGS = new Rings(Fixtures.IDLE_SCHEDULER, List.of(RING));
    private static final EventFd SOURCE = Fixtures.unchecked(EventFd::new);
    private static final long DATA =
            Arena.global().allocate(ValueLayout.JAVA_LONG).address();

    private final BlockingRace race = new BlockingRace();
    private final Operation read = new Operation() {
        @Override
        protected boolean prepare(Ring ring, Sqe sqe) {
            sqe.fill(UringAbi.IORING_OP_READ, SOURCE.fd(), DATA, Long.BYTES);
            return true;
        }

        @Override
        protected void onCompletion(Ring ring, int result, int flags) {
            aboutToFinish = true;
            BlockingRace.randomDelay();
        }
    };
    private volatile boolean aboutToFinish;
    private int ownersResult;
    private boolean dataLeft;

    @Actor
    public void owner() {
        race.runActor(() -> {
            read.cancel(RINGS);
            BlockingRace.randomDelayNear(() -> aboutToFinish);
            read.awaitEnd(this);
            ownersResult = read.result;
        });
    }

    @Actor
    public void holder() {
        read.submitHolding(RING);
        RING.poll(0);
        race.runActor(() -> {
            pass();
            SOURCE.signal();
            while (read.isInFlight()) {
                pass();
            }
            dataLeft = Syscalls.call(Abi.SYS_read, SOURCE.fd(), DATA, Long.BYTES) > 0;
        });
    }

    @Arbiter
    public void judge(L_Result result) {
        String told = ownersResult == Long.BYTES
                ? "read"
                : Results.wasCancelled(ownersResult) ? "cancelled" : "result " + ownersResult;
        result.r1 = race.outcome(told + (dataLeft ? ", data left" : ", data taken"));
    }

    private static Ring openRing() throws IOException {
        RingSizes sizes = new RingSizes(8, 16, 1, 4096, 0);
        Queues queues = Queues.open(sizes, RingMode.COOPERATIVE, 0);
        return new Ring(
                PROCESSOR,
                SubmitMode.PER_PASS,
                queues,
                List.of(new StagingBuffers(sizes)),
                new SendBatch(),
                null,
                _ -> true);
    }

    private static void pass() {
        PROCESSOR.runPosts();
        RING.poll(0);
    }
}

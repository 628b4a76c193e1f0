package dev.ringpoll.epoll.poller;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.spi.Poller;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A wake-up comes while a processor is on its way to park, because another has the shared epoll instance. */
@JCStressTest
@Outcome(id = "woken", expect = ACCEPTABLE, desc = "The wait was skipped or ended.")
@Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The processor parked after its wake-up.")
@State
public class WakeAgainstParkedPoller {
    private static final EpollInstance TAKEN = Fixtures.unchecked(() -> new EpollInstance(false, null));

    static {
        TAKEN.tryAcquire();
    }

    private final BlockingRace race = new BlockingRace();
    private final EpollPoller poller = new SharedEpollPoller(
            TAKEN, Fixtures.IDLE_SCHEDULER.get(0), new WriteGroup(Fixtures.IDLE_SCHEDULER.get(0), null));

    @Actor
    public void carrier() {
        race.runActor(() -> {
            poller.adopt();
            poller.poll(Poller.FOREVER);
        });
    }

    @Actor
    public void waker() {
        race.runActor(poller::wake);
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = race.outcome("woken");
    }
}

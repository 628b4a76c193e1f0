package dev.ringpoll.spi;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** An edge, a close or a selector's wake-up comes while a thread of the agent's is on its way to park. */
@JCStressTest
@Outcome(id = "ready", expect = ACCEPTABLE, desc = "The thread saw the signal, or was woken by it.")
@Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The thread parked on a ready side.")
@State
public class ReadyAgainstParkOnce {
    private final BlockingRace race = new BlockingRace();
    private final Side side = Fixtures.newDescriptor().in();

    @Actor
    public void waiter() {
        race.runActor(() -> side.parkOnce(0));
    }

    @Actor
    public void poller() {
        race.runActor(side::signalReady);
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = race.outcome("ready");
    }
}

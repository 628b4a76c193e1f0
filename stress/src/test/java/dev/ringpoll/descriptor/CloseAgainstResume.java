package dev.ringpoll.descriptor;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import java.nio.channels.ClosedChannelException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A parked read is woken for data while a closer, which does not wait for parked calls, releases the number. */
@JCStressTest
@Outcome(id = "read", expect = ACCEPTABLE, desc = "The read resumed first, and the closer waited for it.")
@Outcome(id = "stopped", expect = ACCEPTABLE, desc = "The close came first.")
@Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The closer was not told that the read had left.")
@Outcome(expect = FORBIDDEN, desc = "The read could have taken another connection's bytes.")
@State
public class CloseAgainstResume {
    private final BlockingRace race = new BlockingRace();
    private final CloseCheckingHandle handle = new CloseCheckingHandle();
    private String seen = "read";

    public CloseAgainstResume() {
        Fixtures.unchecked(() -> handle.beginIn("read"));
    }

    @Actor
    public void reader() {
        race.runActor(() -> {
            try {
                handle.read(handle.in().span());
            } catch (ClosedChannelException e) {
                seen = "stopped";
            } finally {
                handle.in().end();
            }
        });
    }

    @Actor
    public void pollerThenCloser() {
        race.runActor(() -> {
            handle.in().signalReady();
            BlockingRace.randomDelay();
            handle.close();
        });
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = race.outcome(handle.outcome(seen));
    }
}

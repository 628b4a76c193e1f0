package dev.ringpoll.descriptor;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.spi.Side;
import dev.ringpoll.stress.BlockingRace;
import java.nio.channels.ClosedChannelException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A close must wake a read, and keep the number until the read has left. */
@JCStressTest
@Outcome(id = "refused", expect = ACCEPTABLE, desc = "The close came first.")
@Outcome(id = "stopped", expect = ACCEPTABLE, desc = "The read had begun, and was stopped.")
@Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The read parked on a closed descriptor.")
@Outcome(expect = FORBIDDEN, desc = "The read could have taken another connection's bytes.")
@State
public class CloseAgainstRead {
    private final BlockingRace race = new BlockingRace();
    private final CloseCheckingHandle handle = new CloseCheckingHandle();
    private String seen = "refused";

    @Actor
    public void reader() {
        race.runActor(() -> {
            Side side;
            try {
                side = handle.beginIn("read");
            } catch (ClosedChannelException e) {
                return;
            }
            try {
                handle.read(side.span());
                seen = "returned";
            } catch (ClosedChannelException e) {
                seen = "stopped";
            } finally {
                side.end();
            }
        });
    }

    @Actor
    public void closer() {
        race.runActor(handle::close);
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = race.outcome(handle.outcome(seen));
    }
}

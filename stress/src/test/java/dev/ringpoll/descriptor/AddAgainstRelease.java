package dev.ringpoll.descriptor;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A write adds to a large backlog just as the sender ends it and lets go of its array. */
@JCStressTest
@Outcome(id = "in the backlog", expect = ACCEPTABLE, desc = "The sender goes on with the new byte.")
@Outcome(id = "refused", expect = ACCEPTABLE, desc = "The backlog had ended, so the writer sends by itself.")
@Outcome(expect = FORBIDDEN, desc = "The byte went with the array, or the writer waits for a backlog that has ended.")
@State
public class AddAgainstRelease {
    private static final int HELD_BYTES = 300;

    private final BlockingRace race = new BlockingRace();
    private final BackloggedSocket backlogged = new BackloggedSocket();
    private final WriteBehind writeBehind = backlogged.socket.writeBehind;
    private boolean added;

    public AddAgainstRelease() {
        Fixtures.unchecked(() -> writeBehind.add(new Span().set(new byte[HELD_BYTES], 1, HELD_BYTES - 1)));
    }

    @Actor
    public void writer() {
        race.runActor(() -> {
            Side side = backlogged.socket.beginOut("write");
            added = writeBehind.add(side.span().set(new byte[] {7}, 0, 1));
            side.end();
        });
    }

    @Actor
    public void sender() {
        race.runActor(() -> backlogged.endSend(HELD_BYTES));
    }

    @Arbiter
    public void judge(L_Result result) {
        byte[] array = backlogged.array();
        boolean kept = writeBehind.hasBacklog() && array.length > HELD_BYTES && array[HELD_BYTES] == 7;
        result.r1 = race.outcome(!added ? "refused" : kept ? "in the backlog" : "lost");
    }
}

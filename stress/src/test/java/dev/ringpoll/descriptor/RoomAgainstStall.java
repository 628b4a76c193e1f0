package dev.ringpoll.descriptor;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.linux.Abi;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A socket gets room just as the sender of its backlog, which found none, begins to wait. */
@JCStressTest
@Outcome(id = "sends again", expect = ACCEPTABLE, desc = "The sender or the poller saw the other.")
@Outcome(expect = FORBIDDEN, desc = "The backlog waits for an edge that has passed.")
@State
public class RoomAgainstStall {
    private final BackloggedSocket backlogged = new BackloggedSocket();

    @Actor
    public void sender() {
        backlogged.endSend(-Abi.EAGAIN);
    }

    @Actor
    public void poller() {
        backlogged.socket.out().signalReady();
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = backlogged.waitsForRoom() ? "lost wake-up" : "sends again";
    }
}

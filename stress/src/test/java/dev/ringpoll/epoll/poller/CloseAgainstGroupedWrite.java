package dev.ringpoll.epoll.poller;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/**
 * A socket is closed, without waiting for its parked writer, while its processor sends the group that has the write.
 */
@JCStressTest
@Outcome(id = "sent", expect = ACCEPTABLE, desc = "The group came first, and the closer waited for the send.")
@Outcome(id = "withdrawn", expect = ACCEPTABLE, desc = "The close came first.")
@Outcome(expect = FORBIDDEN, desc = "The bytes could have gone to another connection.")
@State
public class CloseAgainstGroupedWrite {
    private final BlockingRace race = new BlockingRace();
    private final Descriptor socket =
            new Descriptor(Fixtures.IDLE_SCHEDULER, Fixtures.BUFFERS, -1, Descriptor.Kind.TCP, "race") {
                @Override
                public int tryWrite(Span from) {
                    BlockingRace.randomDelay();
                    seen = numberClosed ? "used a closed number" : "sent";
                    return 1;
                }
            };
    private final WriteGroup group = new WriteGroup(Fixtures.IDLE_SCHEDULER.get(0), null);
    private final GroupedWrite write = new GroupedWrite(socket, null);
    private volatile boolean numberClosed;
    private String seen = "withdrawn";

    public CloseAgainstGroupedWrite() {
        write.join(group, socket.out().span(), null);
    }

    @Actor
    public void processor() {
        race.runActor(group::send);
    }

    @Actor
    public void closer() {
        race.runActor(() -> {
            socket.out().close();
            write.awaitIfSending();
            numberClosed = true;
        });
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = race.outcome(seen);
    }
}

package dev.ringpoll.spi;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.stress.Collaborators;
import dev.ringpoll.stress.Duel;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Instant;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A deadline passes just before data arrives. The read may time out, but the next must then get the data. */
@JCStressTest
@Outcome(id = "read", expect = ACCEPTABLE, desc = "The data won.")
@Outcome(id = "timed out, then read", expect = ACCEPTABLE, desc = "The deadline won, and cost no data.")
@Outcome(
        id = Duel.LOST,
        expect = FORBIDDEN,
        desc = "The edge went to the read that timed out, and the next read parked.")
@State
public class DeadlineAgainstReady {
    private final Duel duel = new Duel();
    private final Descriptor descriptor = Collaborators.newDescriptor();
    private final Endpoint endpoint = Collaborators.newEndpoint(descriptor);
    private final Side side = descriptor.in();
    private volatile boolean socketHasData;
    private volatile boolean timedOut;

    @Actor
    public void reader() {
        duel.play(() -> {
            try {
                read();
            } catch (SocketTimeoutException e) {
                side.setDeadline(Deadline.NONE);
                timedOut = true;
                Duel.dawdle();
                read();
            }
        });
    }

    @Actor
    public void poller() {
        duel.play(() -> {
            side.setDeadline(Deadline.toEpochNanos(Instant.EPOCH));
            Duel.dawdleNear(() -> timedOut);
            socketHasData = true;
            side.signalReady();
        });
    }

    @Arbiter
    public void judge(L_Result result) {
        result.r1 = duel.outcome(timedOut ? "timed out, then read" : "read");
    }

    /** {@link Endpoint#readWhenReady}, with a field for a socket. */
    private void read() throws IOException {
        side.begin("read", true);
        try {
            side.clearReady();
            while (!socketHasData) {
                endpoint.awaitReady(side);
                side.clearReady();
            }
        } finally {
            side.end();
        }
    }
}

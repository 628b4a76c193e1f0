package dev.ringpoll.descriptor;

import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Span;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import java.io.IOException;

/** A real handle on a socket that stays silent. It notes a system call on its number after the number was closed. */
final class CloseCheckingHandle extends Handle {
    private static final Handles HANDLES = new Handles(Fixtures.IDLE_SCHEDULER, Fixtures.BUFFERS, null, false);

    private final Endpoint endpoint = Fixtures.newEndpoint(this);
    private volatile boolean numberClosed;
    private volatile boolean usedAfterClose;

    CloseCheckingHandle() {
        super(HANDLES, -1, Kind.TCP, "race");
    }

    void systemCall() {
        BlockingRace.randomDelay();
        if (numberClosed) {
            usedAfterClose = true;
        }
    }

    String outcome(String seen) {
        return usedAfterClose ? "used a closed number" : seen;
    }

    @Override
    public int read(Span into) throws IOException {
        systemCall();
        endpoint.awaitReady(in());
        systemCall();
        return 0;
    }

    @Override
    public void write(Span from) {
        throw unsupported("write");
    }

    @Override
    public void write(Gather from) {
        throw unsupported("write");
    }

    @Override
    long release() {
        numberClosed = true;
        return 0;
    }
}

package dev.ringpoll.experiments.load;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** A {@link LoadGenerator}, which may be on another host. */
public interface Load extends Closeable {
    /** As {@link LoadGenerator#connect}. */
    interface Source {
        Load connect(InetSocketAddress target, LoadSpec spec, LoadGenerator.Conditions conditions)
                throws IOException, InterruptedException;
    }

    /** Sends the load that was specified. */
    Phase run(Duration length) throws IOException, InterruptedException;

    /** A closed loop with this many requests in flight on each thread, whatever load was specified. */
    Phase runClosedLoop(int inFlight, Duration length) throws IOException, InterruptedException;
}

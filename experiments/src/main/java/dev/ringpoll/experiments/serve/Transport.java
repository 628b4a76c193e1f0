package dev.ringpoll.experiments.serve;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ThreadFactory;

/** All that differs between blocking contestants: a listener, and the threads that serve its connections. */
interface Transport extends Closeable {
    Connection accept() throws IOException;

    ThreadFactory threads();

    InetSocketAddress address();

    String backend();

    default String backendReason() {
        return "asked for by name";
    }

    default Map<String, Long> counters() {
        return Map.of();
    }
}

package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.model.Sizes;
import java.util.Locale;

/** A setting that {@code run} can vary from the command line. */
enum Axis {
    CONNECTIONS(Kind.COUNT, "Connections."),
    PAYLOAD(Kind.SIZE, "Bytes a request."),
    ACTIVE_PERCENT(Kind.ECHO_COUNT, "Share of connections that send."),
    DEPTH(Kind.ECHO_COUNT, "Requests in flight on a connection, or reads in flight on a file."),
    REQUESTS_PER_CONNECTION(Kind.ECHO_COUNT, "Requests before a reconnect."),
    PROCESSORS(Kind.ECHO_COUNT, "The server's processors."),
    WORK_US(Kind.ECHO_COUNT, "Busy work a request, in microseconds."),
    SLOW_PERCENT(Kind.ECHO_COUNT, "Share of active connections that read slowly."),
    SKEW_PERCENT(Kind.ECHO_COUNT, "Share of requests that go to a tenth of the connections."),
    READ_BUFFER(Kind.SIZE, "The handler's buffer."),
    API(Kind.NAME, "What the handler reads into: heap, native, lease or socket."),
    LOAD_PERCENT(Kind.COUNT, "Offered load, as a share of the slowest contestant's capacity."),
    RATE(Kind.COUNT, "Offered load in requests a second, in place of a share."),
    BURST(Kind.COUNT, "Requests that fall due together."),
    SQ_ENTRIES(Kind.SIZE, "Submission entries."),
    CQ_ENTRIES(Kind.SIZE, "Completion slots."),
    POOL_BUFFERS(Kind.SIZE, "Pool buffers."),
    DEADLINE_MS(Kind.COUNT, "The deadline of reads that expire."),
    STALL(Kind.NAME, "Kind of stall: spin, sleep or fsync."),
    STALL_MS(Kind.COUNT, "Length of a stall."),
    DIRECT(Kind.NAME, "Whether files are read with O_DIRECT: true or false."),
    SIZE(Kind.COUNT, "No-ops a batch.");

    private enum Kind {
        COUNT,
        /** A count that makes sense at every echo point, whether or not the declaration names it. */
        ECHO_COUNT,
        SIZE,
        NAME
    }

    private final Kind kind;
    private final String description;

    Axis(Kind kind, String description) {
        this.kind = kind;
        this.description = description;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String flag() {
        return "--" + key();
    }

    String description() {
        return description;
    }

    boolean fitsAnyEchoPoint() {
        return kind == Kind.ECHO_COUNT;
    }

    /** The one spelling of a value. The bench checks its range. */
    String canonical(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        try {
            if (text.matches("0\\d\\d")) {
                throw new IllegalArgumentException("a comma separates values, so write 1000 or 1k and not 1,000");
            }
            if (kind == Kind.NAME && !text.matches("[a-z-]+")) {
                throw new IllegalArgumentException("'" + typed + "' is not a name. " + description);
            }
            return switch (kind) {
                case COUNT, ECHO_COUNT -> Long.toString(Sizes.parseCount(text));
                case SIZE -> Long.toString(Sizes.parseBytes(text));
                case NAME -> text;
            };
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(flag() + ": " + e.getMessage(), e);
        }
    }
}

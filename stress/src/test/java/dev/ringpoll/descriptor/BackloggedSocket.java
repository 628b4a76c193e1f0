package dev.ringpoll.descriptor;

import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.stress.Fixtures;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A real socket with one byte written behind, for which an actor reports the result of the send. */
final class BackloggedSocket {
    private static final VarHandle LENGTH = field("length", int.class);
    private static final VarHandle BYTES = field("bytes", BacklogBytes.class);
    private static final VarHandle ROOM = field("room", int.class);
    private static final VarHandle STALLED = field("stalled", boolean.class);

    private static final Driver SILENT = new Driver() {
        @Override
        public Poller poller(int processor) {
            throw new AssertionError("nothing polls");
        }

        @Override
        public Endpoint attach(Descriptor descriptor) {
            return Fixtures.newEndpoint(descriptor);
        }

        @Override
        public void close() {}
    };

    /** Each socket has its own scheduler, since a processor keeps the senders that are queued on it. */
    private final Scheduler scheduler = Fixtures.newScheduler();

    final Pollable socket = Fixtures.unchecked(() -> new Pollable(
            new Handles(scheduler, Fixtures.BUFFERS, SILENT, true), -1, Descriptor.Kind.TCP, "race", true, true));

    BackloggedSocket() {
        // Only a thread on a processor can start a backlog, and actors are on none.
        LENGTH.setVolatile(socket.writeBehind, 1);
        // There is no kernel to ask.
        ROOM.set(socket.writeBehind, Integer.MAX_VALUE);
        socket.beginSend();
    }

    void endSend(int result) {
        socket.writeBehind.written(scheduler.get(0), result);
    }

    byte[] array() {
        return ((BacklogBytes) BYTES.get(socket.writeBehind)).array();
    }

    boolean waitsForRoom() {
        return (boolean) STALLED.getVolatile(socket.writeBehind);
    }

    private static VarHandle field(String name, Class<?> type) {
        return Fixtures.unchecked(() -> MethodHandles.privateLookupIn(WriteBehind.class, MethodHandles.lookup())
                .findVarHandle(WriteBehind.class, name, type));
    }
}

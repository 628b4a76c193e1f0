package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.load.Replies;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Serves the protocol of {@link Replies}: reads a whole request, and writes its reply to each connection of its group. */
final class ReplyHandler extends Handler {
    private final int payloadBytes;
    private final int writes;
    private final byte[] blank;
    private final ConcurrentMap<Integer, List<Connection>> groups = new ConcurrentHashMap<>();

    ReplyHandler(Settings settings) {
        super(settings);
        payloadBytes = settings.number(Setting.PAYLOAD, LoadSpec.DEFAULT_PAYLOAD_BYTES);
        writes = settings.number(Setting.REPLY_WRITES, 1);
        blank = Replies.blank(LoadSpec.replyBytes(settings));
    }

    @Override
    void serve(Connection connection) throws IOException {
        byte[] greeting = new byte[Replies.GREETING_BYTES];
        if (!readFully(connection, greeting, greeting.length)) {
            return;
        }
        int number = ByteBuffer.wrap(greeting).getInt();
        List<Connection> group = groups.compute(number, (_, members) -> {
            List<Connection> joined = members == null ? new CopyOnWriteArrayList<>() : members;
            joined.add(connection);
            return joined;
        });
        try {
            connection.write(greeting, 0, greeting.length);
            // The request is read over the start of the reply, which is how the reply comes to echo it.
            byte[] buffer = Arrays.copyOf(blank, heapBufferBytes());
            while (replyOnce(connection, buffer, group)) {
                // One request is a method of its own, so that it is compiled by itself.
            }
        } finally {
            groups.compute(number, (_, _) -> {
                group.remove(connection);
                return group.isEmpty() ? null : group;
            });
        }
    }

    @Override
    int heapBufferBytes() {
        return Math.max(payloadBytes, blank.length);
    }

    private boolean replyOnce(Connection connection, byte[] buffer, List<Connection> group) throws IOException {
        if (!readFully(connection, buffer, payloadBytes)) {
            return false;
        }
        work();
        for (Connection member : group) {
            for (int i = 0; i < writes; i++) {
                int from = (int) ((long) blank.length * i / writes);
                member.write(buffer, from, (int) ((long) blank.length * (i + 1) / writes) - from);
            }
        }
        return true;
    }

    /** Returns false at the end of the stream. */
    private boolean readFully(Connection connection, byte[] buffer, int length) throws IOException {
        for (int filled = 0; filled < length; ) {
            try {
                moveDeadline(connection);
                int count = connection.read(buffer, filled, length - filled);
                if (count < 0) {
                    return false;
                }
                filled += count;
            } catch (SocketTimeoutException _) {
                timeouts.increment();
            }
        }
        return true;
    }
}

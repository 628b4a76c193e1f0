package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.FD;
import dev.ringpoll.pool.Lease;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;

/**
 * One connection, a random script, and the model: each direction is a count of bytes sent, a count received, and
 * whether it has been shut. Where two events race, the model allows either outcome, but no lost byte. At the
 * end one side closes, and the model says whether the other sees the end of the stream or a reset.
 */
final class ModelRun extends RandomRun {
    private static final int STEPS = 60;

    /** So little that a write never waits for the reader. */
    private static final int MAX_UNREAD_BYTES = 8192;

    private enum Event {
        DATA,
        /** Urgent bytes, which no read returns, and then data. */
        URGENT_DATA,
        DEADLINE,
        INTERRUPT,
        SHUTDOWN,
        CLOSE
    }

    private static final class Direction {
        final String name;
        final FD writer;
        final FD reader;
        long sent;
        long received;
        boolean shut;
        boolean readExpired;
        boolean writeExpired;

        Direction(String name, FD writer, FD reader) {
            this.name = name;
            this.writer = writer;
            this.reader = reader;
        }

        boolean readWouldBlock() {
            return sent == received && !shut && !readExpired;
        }
    }

    ModelRun(RuntimeFixture fixture, SplittableRandom random) {
        super(fixture, random);
    }

    @Override
    void play() throws IOException {
        Transport transport = pick(Transport.values());
        RuntimeFixture.Pair pair = fixture.pair(transport);
        pair.near().setOption(SO_SNDBUF, 64 * 1024);
        pair.far().setOption(SO_SNDBUF, 64 * 1024);
        Direction[] directions = {
            new Direction("out", pair.near(), pair.far()), new Direction("back", pair.far(), pair.near())
        };
        for (int step = 0; step < STEPS; step++) {
            Direction direction = pick(directions);
            int dice = random.nextInt(100);
            if (dice < 20) {
                write(direction);
            } else if (dice < 24 && transport != Transport.UNIX) {
                read(direction, Event.URGENT_DATA);
            } else if (dice < 80) {
                read(direction, pick(Event.DATA, Event.DEADLINE, Event.INTERRUPT));
            } else if (dice < 96) {
                moveDeadline(direction);
            } else if (dice < 99) {
                writeTooMuch(direction);
            } else if (!direction.shut) {
                read(direction, Event.SHUTDOWN);
                shut(direction);
            }
        }
        for (Direction direction : directions) {
            drain(direction);
        }
        close(directions[0], directions[1], transport != Transport.UNIX);
    }

    private void write(Direction direction) {
        if (direction.sent - direction.received > MAX_UNREAD_BYTES) {
            return;
        }
        Memory memory = pick(Memory.values());
        byte[] bytes = Bytes.at(direction.sent, size());
        note(direction, "write " + bytes.length + " from " + memory);
        Task<Integer> write = start(() -> memory.write(direction.writer, bytes));
        if (direction.writeExpired) {
            assertThat(write.failure()).isInstanceOf(SocketTimeoutException.class);
        } else if (direction.shut) {
            assertThat(write.failure()).isInstanceOf(IOException.class);
        } else {
            assertThat(write.get()).isEqualTo(bytes.length);
            direction.sent += bytes.length;
        }
    }

    private void writeTooMuch(Direction direction) throws IOException {
        if (direction.shut || direction.writeExpired) {
            return;
        }
        Event event = pick(Event.DEADLINE, Event.INTERRUPT);
        note(direction, "write until " + event);
        direction.reader.setOption(SO_RCVBUF, 128 * 1024);
        byte[] bytes = Bytes.at(direction.sent, 2 * Link.TOO_MUCH);
        Task<Integer> write = start(() -> direction.writer.write(bytes)).blocked();
        if (event == Event.DEADLINE) {
            direction.writer.setWriteDeadline(Wait.inMicros(random.nextInt(300)));
            direction.writeExpired = true;
        } else {
            write.thread.interrupt();
        }
        assertThat(write.failure()).isInstanceOf(failureOf(event));
        direction.sent += FD.bytesWritten((IOException) write.failure());
        drain(direction);
    }

    /** If the read has to wait, {@code event} ends it, at times in a race with data. */
    private void read(Direction direction, Event event) throws IOException {
        boolean blocks = direction.readWouldBlock();
        int length = size();
        Memory memory = random.nextInt(4) == 0 ? null : pick(Memory.values());
        note(
                direction,
                "read " + (memory == null ? "a lease" : length + " into " + memory)
                        + (blocks ? " until " + event : ""));
        Task<byte[]> read =
                start(() -> memory == null ? leased(direction.reader) : memory.read(direction.reader, length));
        if (direction.readExpired) {
            assertThat(read.failure()).isInstanceOf(SocketTimeoutException.class);
            return;
        }
        if (blocks) {
            if (random.nextBoolean()) {
                read.blocked();
            }
            if (event == Event.URGENT_DATA) {
                UrgentData.send(direction.writer, pick(1, 2, UrgentData.ENOUGH_FOR_A_WORKER));
                if (stallsAtTimes(80)) {
                    UrgentData.awaitAcknowledgement(direction.writer);
                    stall();
                }
            }
            boolean data =
                    event == Event.DATA || event == Event.URGENT_DATA || (event != Event.CLOSE && random.nextBoolean());
            if (data) {
                direction.writer.setWriteDeadline(null);
                direction.writeExpired = false;
                int count = size();
                note(direction, "data " + count);
                direction.sent += direction.writer.write(Bytes.at(direction.sent, count));
            }
            switch (event) {
                case DATA -> {}
                case URGENT_DATA -> sendMoreIfOverlooked(direction, read);
                case DEADLINE -> {
                    direction.reader.setReadDeadline(Wait.inMicros(random.nextInt(-50, 200)));
                    read.failure();
                    direction.reader.setReadDeadline(null);
                }
                case INTERRUPT -> read.thread.interrupt();
                case SHUTDOWN -> shut(direction);
                case CLOSE -> direction.reader.close();
            }
            if (failureOf(event) != null && (!data || read.failure() != null)) {
                assertThat(read.failure()).isInstanceOf(failureOf(event));
                return;
            }
        }
        byte[] bytes = read.get();
        if (direction.sent == direction.received) {
            assertThat(bytes).as("end of stream").isNull();
        } else {
            assertThat(bytes).hasSizeBetween(1, (int) (direction.sent - direction.received));
            Bytes.check(direction.received, bytes);
            direction.received += bytes.length;
        }
    }

    /** A limit of {@code uring} that the manual states: bytes behind an urgent one may have to wait for the next. */
    private void sendMoreIfOverlooked(Direction direction, Task<?> read) throws IOException {
        while (fixture.io.backendName().equals("uring") && !read.endsWithin(Duration.ofMillis(500))) {
            note(direction, "data 1");
            direction.sent += direction.writer.write(Bytes.at(direction.sent, 1));
        }
    }

    private void moveDeadline(Direction direction) throws IOException {
        Instant deadline = pick(null, null, Instant.MAX, Wait.inMillis(3_600_000), Instant.MIN, Wait.inMillis(-1));
        boolean expired = deadline != null && deadline.isBefore(Instant.now());
        if (random.nextBoolean()) {
            note(direction, "read deadline " + deadline);
            direction.reader.setReadDeadline(deadline);
            direction.readExpired = expired;
        } else {
            note(direction, "write deadline " + deadline);
            direction.writer.setWriteDeadline(deadline);
            direction.writeExpired = expired;
        }
    }

    private void shut(Direction direction) throws IOException {
        if (!direction.shut) {
            note(direction, "shut");
            direction.writer.shutdownOutput();
            direction.shut = true;
        }
    }

    private void drain(Direction direction) throws IOException {
        note(direction, "drain");
        direction.reader.setReadDeadline(null);
        direction.readExpired = false;
        fixture.run(() -> Bytes.expect(direction.reader, direction.received, direction.sent - direction.received))
                .get();
        direction.received = direction.sent;
    }

    /**
     * Closes the reader of {@code in}, with the last bytes that it wrote to {@code out} still unread, and at times some
     * of the peer's.
     */
    private void close(Direction in, Direction out, boolean tcp) throws IOException {
        FD closing = in.reader;
        int linger = pick(-1, -1, 0, 600);
        note(in, "close with a linger of " + linger);
        closing.setOption(SO_LINGER, linger);
        write(out);
        awaitArrival(out);
        if (random.nextBoolean()) {
            read(in, Event.CLOSE);
        } else {
            // Only a read makes a ring read ahead.
            if (random.nextBoolean()) {
                read(in, Event.DATA);
            }
            write(in);
            awaitArrival(in);
        }
        start(() -> {
                    closing.close();
                    return null;
                })
                .get();
        assertThat(start(() -> closing.read(new byte[1])).failure()).isInstanceOf(ClosedChannelException.class);

        drain(out);
        boolean aborted = in.sent > in.received || (tcp && linger == 0);
        Task<Integer> last = start(() -> out.reader.read(new byte[1]));
        if (aborted && !out.shut) {
            assertThat(last.failure()).as("a reset").isInstanceOf(SocketException.class);
        } else if (tcp || !aborted) {
            // On a Unix socket, a reset after the end of the stream races with it.
            assertThat(last.get()).as("the end of the stream").isEqualTo(-1);
        }
    }

    /** A reset drops the bytes that are still on their way. */
    private static void awaitArrival(Direction direction) {
        Wait.until("the bytes have arrived", () -> direction.reader.available() == direction.sent - direction.received);
    }

    private static Class<? extends IOException> failureOf(Event event) {
        return switch (event) {
            case DEADLINE -> SocketTimeoutException.class;
            case INTERRUPT -> InterruptedIOException.class;
            case CLOSE -> ClosedChannelException.class;
            case DATA, URGENT_DATA, SHUTDOWN -> null;
        };
    }

    private static byte[] leased(FD fd) throws IOException {
        try (Lease lease = fd.readLease()) {
            return lease == null ? null : Bytes.of(lease);
        }
    }

    private int size() {
        return random.nextInt(1, 2 << random.nextInt(13));
    }

    private void note(Direction direction, String step) {
        note(direction.name + ": " + step);
    }
}

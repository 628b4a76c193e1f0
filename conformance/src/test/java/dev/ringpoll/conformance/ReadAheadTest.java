package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.Counter;
import dev.ringpoll.pool.Lease;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Reading ahead where epoll waits: for a reader that asks for exactly a header and then a body, as TLS does, and in batches. */
class ReadAheadTest {
    @Test
    void aRecordCostsOneRead() throws IOException {
        try (RuntimeFixture fixture = Config.EPOLL_BEST.start(1)) {
            Link link = linkThatReadsAhead(fixture);
            long before = fixture.count(Counter.DIRECT_CALLS);
            for (int record = 0; record < 100; record++) {
                Task<Void> reader = fixture.run(() -> {
                            Bytes.expect(link.fd(), 0, 5);
                            Bytes.expect(link.fd(), 5, 150);
                        })
                        .blocked();
                Bytes.send(link.peer(), 0, 155);
                reader.get();
            }
            // The event of the first bytes can come after their read.
            assertThat(fixture.count(Counter.DIRECT_CALLS) - before).isBetween(100L, 101L);
            assertThat(fixture.count(Counter.POOL_BYTES_IN_USE)).isZero();
        }
    }

    @Test
    void whatWasReadAheadIsAvailableAndComesBeforeAReset() throws IOException {
        try (RuntimeFixture fixture = Config.EPOLL_BEST.start(1)) {
            Link link = linkThatReadsAhead(fixture);
            Bytes.send(link.peer(), 0, 100);
            Bytes.expect(link.fd(), 0, 5);
            assertThat(fixture.count(Counter.POOL_BYTES_IN_USE)).isPositive();
            assertThat(link.fd().available()).isEqualTo(95);
            link.reset();
            try (Lease rest = link.fd().readLease()) {
                assertThat(Bytes.of(rest)).isEqualTo(Bytes.at(5, 95));
            }
            assertThatThrownBy(() -> link.fd().read(new byte[1])).hasMessageContaining("ECONNRESET");
        }
    }

    @Test
    void closingWithBytesReadAheadResetsThePeerAndFreesTheirBuffer() throws IOException {
        try (RuntimeFixture fixture = Config.EPOLL_BEST.start(1)) {
            Link link = linkThatReadsAhead(fixture);
            Bytes.send(link.peer(), 0, 100);
            Bytes.expect(link.fd(), 0, 5);
            link.fd().close();
            assertThatThrownBy(() -> link.peer().read(ByteBuffer.allocate(1))).hasMessageContaining("reset");
            assertThat(fixture.count(Counter.POOL_BYTES_IN_USE)).isZero();
        }
    }

    @Test
    void whatAProcessorReadInABatchIsAvailableAndCountsAsUnread() throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(Config.HYBRID.builder().processors(1).handoff(false))) {
            List<Link> links = fixture.links(20);
            for (Link link : links) {
                Task<Integer> read =
                        fixture.call(() -> link.fd().read(new byte[100])).blocked();
                Bytes.send(link.peer(), 0, 1);
                read.get();
            }
            Crowd.sendForOnePoll(fixture, links, 1, 2000);
            assertThat(fixture.count(UringCounter.BATCHED_READS)).isEqualTo(links.size());
            Wait.until("their bytes are counted", () -> links.getLast().fd().available() == 2000);
            for (Link link : links.subList(1, links.size())) {
                byte[] message = new byte[4096];
                assertThat(link.fd().read(message))
                        .as("more than the batch read, in one call")
                        .isEqualTo(2000);
                Bytes.check(1, message, 2000);
            }
            Link unread = links.getFirst();
            unread.fd().close();
            assertThatThrownBy(() -> unread.peer().read(ByteBuffer.allocate(1))).hasMessageContaining("reset");
            assertThat(fixture.count(Counter.POOL_BYTES_IN_USE)).isZero();
        }
    }

    /** One read has filled its buffer. */
    private static Link linkThatReadsAhead(RuntimeFixture fixture) throws IOException {
        Link link = fixture.link();
        Bytes.send(link.peer(), 0, 2);
        Bytes.expect(link.fd(), 0, 1);
        Bytes.expect(link.fd(), 1, 1);
        return link;
    }
}

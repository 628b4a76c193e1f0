package dev.ringpoll.uring.policy;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.pool.Buffer;
import dev.ringpoll.pool.BufferCache;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Span;
import dev.ringpoll.stress.Fixtures;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.ring.Ring;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/** The ring adds a buffer and a copy to a read-ahead that the reader is emptying. */
@JCStressTest
@Outcome(id = "abb, cccdddd", expect = ACCEPTABLE, desc = "The reader came first.")
@Outcome(id = "abbccc, dddd", expect = ACCEPTABLE, desc = "The reader came between the two.")
@Outcome(id = "abbcccdddd, nothing", expect = ACCEPTABLE, desc = "The reader came last.")
@Outcome(expect = FORBIDDEN, desc = "Bytes were lost, repeated or reordered.")
@State
public class ReadAheadAddAgainstTake {
    private static final Descriptor SOCKET = Fixtures.newDescriptor();
    private static final List<String> CHUNKS = List.of("a", "bb", "ccc", "dddd");
    private static final int MOST_BYTES = 16;

    private final ReadAhead readAhead = new ReadAhead(null) {
        @Override
        protected boolean prepare(Ring ring, Sqe sqe) {
            throw new AssertionError("the actors take the ring's part");
        }
    };
    private final List<Buffer> buffers = new ArrayList<>();

    public ReadAheadAddAgainstTake() {
        BufferCache cache = Fixtures.newPool(MOST_BYTES, CHUNKS.size()).newCache();
        for (String chunk : CHUNKS) {
            Buffer buffer = cache.acquire(MOST_BYTES);
            buffer.segment().setString(0, chunk);
            buffers.add(buffer);
        }
        add(0);
        add(1);
    }

    @Actor
    public void ring() {
        add(2);
        readAhead.addCopy(buffers.get(3), CHUNKS.get(3).length());
    }

    @Actor
    public void reader(LL_Result result) {
        result.r1 = take();
    }

    @Arbiter
    public void rest(LL_Result result) {
        result.r2 = take();
    }

    private void add(int chunk) {
        readAhead.add(buffers.get(chunk), CHUNKS.get(chunk).length());
    }

    private String take() {
        if (readAhead.isEmpty()) {
            return "nothing";
        }
        byte[] bytes = new byte[MOST_BYTES];
        int count = readAhead.take(new Span().set(bytes, 0, bytes.length), SOCKET);
        return new String(bytes, 0, count, StandardCharsets.US_ASCII);
    }
}

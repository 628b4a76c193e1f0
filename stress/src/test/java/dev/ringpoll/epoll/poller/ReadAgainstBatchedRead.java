package dev.ringpoll.epoll.poller;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Span;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A thread begins to read a socket just as its processor reads that socket in a batch. */
@JCStressTest
@Outcome(id = "byte 1", expect = ACCEPTABLE, desc = "The reader got the first byte, from the socket or from the batch.")
@Outcome(expect = FORBIDDEN, desc = "The reader overtook the batch, which has the first byte.")
@State
public class ReadAgainstBatchedRead {
    private static final VarHandle SMALL_MESSAGES =
            Fixtures.unchecked(() -> MethodHandles.privateLookupIn(SkippingEndpoint.class, MethodHandles.lookup())
                    .findVarHandle(SkippingEndpoint.class, "smallMessages", boolean.class));

    private static final EpollDriver DRIVER = Fixtures.unchecked(() -> new EpollDriver(
            Fixtures.IDLE_SCHEDULER, new EpollOptions(true, true, false, false, true), List.of(new PlainBatcher())));

    private final BlockingRace race = new BlockingRace();
    private final SkippingEndpoint endpoint = new SkippingEndpoint(new CountingSocket(), DRIVER, DRIVER.instanceOf(0));
    private final byte[] read = new byte[8];

    public ReadAgainstBatchedRead() {
        // A real read would also leave the socket drained, and the reader would then wait for an event.
        SMALL_MESSAGES.set(endpoint, true);
    }

    @Actor
    public void processor() {
        race.runActor(() -> {
            ReadGroup group = endpoint.instance.reads;
            group.begin();
            endpoint.tryJoin(group, Abi.EPOLLIN);
            group.receive();
        });
    }

    @Actor
    public void reader() {
        race.runActor(() -> {
            endpoint.in.begin("read", true);
            endpoint.read(endpoint.in.span().set(read, 0, read.length));
            endpoint.in.end();
        });
    }

    @Arbiter
    public void judge(L_Result result) {
        endpoint.readAhead().releaseBuffer();
        result.r1 = race.outcome("byte " + read[0]);
    }

    /** Each read brings one byte: 1, 2, and so on. */
    private static final class CountingSocket extends Descriptor {
        private final AtomicInteger reads = new AtomicInteger();

        CountingSocket() {
            super(Fixtures.IDLE_SCHEDULER, Fixtures.BUFFERS, -1, Kind.TCP, "race");
        }

        @Override
        public int tryRead(Span into) {
            into.copyFrom(new byte[] {(byte) reads.incrementAndGet()}, 0, 1, processors());
            BlockingRace.randomDelay();
            return 1;
        }
    }

    private static final class PlainBatcher implements Batcher {
        @Override
        public void send(Processor held, Transfer[] writes, int count) {
            throw new AssertionError("nothing is written");
        }

        @Override
        public void receive(Processor held, Transfer[] reads, int count) {
            for (int i = 0; i < count; i++) {
                reads[i].setOutcome(reads[i].socket.tryRead(reads[i].span));
            }
        }
    }
}

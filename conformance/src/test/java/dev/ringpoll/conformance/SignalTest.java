package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A profiler or a debugger sends signals to threads at any time. */
class SignalTest {
    /** The JVM catches it, and does nothing. */
    private static final int SIGPIPE = 13;

    /** At an urgent byte, a read with a signal pending fails with EAGAIN although there are bytes, and no edge follows. */
    @GroupingTest.EveryGroupingBackend
    void bytesBehindUrgentDataArriveWhileSignalsDo(Config config) throws IOException {
        assumeFalse(config.isUring(), "the manual states this limit");
        try (RuntimeFixture fixture = config.start(1)) {
            RuntimeFixture.Pair pair = fixture.pair(Transport.IPV4);
            long carrier = fixture.call(() -> Libc.call("gettid")).get();
            AtomicBoolean done = new AtomicBoolean();
            Task<Void> signals = Task.outside(() -> {
                while (!done.get()) {
                    Libc.call("tgkill", ProcessHandle.current().pid(), carrier, SIGPIPE);
                }
            });
            try {
                for (int round = 0; round < 500; round++) {
                    UrgentData.send(pair.near(), 1);
                    Task<Integer> read = fixture.call(() -> pair.far().read(new byte[100]));
                    Libc.write(pair.near(), Bytes.at(0, 8));
                    assertThat(read.get()).isEqualTo(8);
                }
            } finally {
                done.set(true);
                signals.get();
            }
        }
    }
}

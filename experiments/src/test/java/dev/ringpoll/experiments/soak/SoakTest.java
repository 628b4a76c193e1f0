package dev.ringpoll.experiments.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.pool.Lease;
import dev.ringpoll.uring.BufferPolicy;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SoakTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @Test
    void aShortSoakMeetsEveryKindOfTroubleEverywhereAndPasses() throws IOException {
        try (IoRuntime auto = IoRuntime.builder().processors(1).start()) {
            Prerequisites.require(auto.backendName().equals("hybrid"), "io_uring is not available");
        }
        Invocation soak = soak("--duration", "3S");
        assertThat(soak.status()).as(soak.output()).isZero();
        assertThat(soak.output().lines().filter(line -> line.contains("bytes checked")))
                .hasSize(4 + BufferPolicy.values().length)
                .noneMatch(line -> line.contains(" 0 "));
        assertThat(soak.output()).contains("descriptors", "threads", "heap", "native", "Passed");
    }

    @ParameterizedTest
    @CsvSource({
        "--duration=soon, 10s",
        "--duration=10, 1h30m",
        "--duration=0, out of range",
        "--duration=999h, to 168h",
        "--backend=kqueue, epoll-best",
        "--backend=epoll --buffers=caller, uring only"
    })
    void badInputNamesTheCure(String arguments, String cure) {
        Invocation soak = soak(arguments.split(" ", -1));
        assertThat(soak.status()).isEqualTo(2);
        assertThat(soak.output()).contains(cure).doesNotContain("\tat ");
    }

    @Test
    void aLeakDuringTheRunFailsIt() throws Exception {
        List<FileChannel> leaked = new ArrayList<>();
        try (Soak soak =
                new Soak(Map.of("epoll", IoRuntime.builder().backend("epoll")), new PrintWriter(new StringWriter()))) {
            assertThat(soak.run(Duration.ofMillis(100), Duration.ZERO, () -> leaked.addAll(openDescriptors())))
                    .anyMatch(failure -> failure.startsWith("descriptors grew"));
        } finally {
            closeAll(leaked);
        }
    }

    @Test
    void everyResourceCheckCanFail() throws Exception {
        List<AutoCloseable> leaked = new ArrayList<>();
        byte[] heap = {};
        CountDownLatch end = new CountDownLatch(1);
        try (IoRuntime io = IoRuntime.builder().backend("epoll").processors(1).start();
                Arena arena = Arena.ofConfined()) {
            Footprint start = Footprint.measure(List.of(io));
            leaked.addAll(openDescriptors());
            ExecutorService threads =
                    Executors.newThreadPerTaskExecutor(Thread.ofPlatform().factory());
            for (int i = 0; i < 32; i++) {
                var _ = threads.submit(() -> end.await(2, TimeUnit.MINUTES));
            }
            threads.shutdown();

            heap = new byte[32 << 20];
            arena.allocate(128 << 20);
            IoRuntime.Pipe pipe = io.pipe();
            for (long held = 0; held < 16 << 20; ) {
                pipe.sink().write(heap, 0, 4096);
                Lease lease = pipe.source().readLease();
                leaked.add(lease);
                held += lease.length();
            }
            List<String> leaks = Footprint.measure(List.of(io)).leaksSince(start);

            for (Footprint.Resource resource : Footprint.Resource.values()) {
                assertThat(leaks).anyMatch(leak -> leak.startsWith(resource.label + " grew"));
            }
            closeAll(leaked);
        } finally {
            end.countDown();
            Reference.reachabilityFence(heap);
        }
    }

    @Test
    void aWrongByteAnEarlyEndAndAnUnexpectedFailureAreNoticed() throws Exception {
        try (IoRuntime io = IoRuntime.builder().backend("epoll").processors(1).start();
                FD listener = io.listen(ANY_PORT)) {
            FD client = io.connect(listener.localAddress());
            FD server = listener.accept();
            Thread flipper = Thread.ofPlatform().start(() -> {
                byte[] buffer = new byte[1];
                var _ = catchThrowable(() -> {
                    while (server.read(buffer) > 0) {
                        buffer[0] ^= 1;
                        server.write(buffer);
                    }
                });
            });
            EchoSession session = new EchoSession(client, new Churn.Counts());
            assertThatThrownBy(session::roundTrip).hasMessageContaining("came back wrong");
            server.shutdownOutput();
            assertThatThrownBy(session::roundTrip).hasMessageContaining("the stream ended");
            flipper.join();

            Churn churn = new Churn(io);
            churn.start();
            io.close();
            // The thread that stalls makes no call that could fail, and so ends only on request.
            churn.requestStop();
            assertThat(churn.awaitStop()).isNotEmpty().noneMatch(failure -> failure.contains("is stuck"));
        }
    }

    private static Invocation soak(String... arguments) {
        return Invocation.ofWords(Stream.concat(Stream.of("soak"), Stream.of(arguments)));
    }

    private static List<FileChannel> openDescriptors() {
        List<FileChannel> files = new ArrayList<>();
        try {
            for (int i = 0; i < 32; i++) {
                files.add(FileChannel.open(Path.of("/dev/null")));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    private static void closeAll(List<? extends AutoCloseable> resources) throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
    }
}

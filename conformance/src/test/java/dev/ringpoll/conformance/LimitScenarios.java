package dev.ringpoll.conformance;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Counter;
import dev.ringpoll.FD;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.uring.UringBackend;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.UringSupport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** The scenarios that {@link LimitsTest} runs in a child JVM. */
final class LimitScenarios {
    /** Room for one small ring with 512 KiB of registered buffers, but not for two. */
    static final long ONE_RING_BYTES = 700 * 1024;

    private static final String LOCKED_MEMORY = "(?is)locked.memory|memlock";
    private static final String RAISE_IT = "ulimit -l";

    private LimitScenarios() {}

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "short-of-locked-memory" -> shortOfLockedMemory();
            case "one-ring" -> oneRing();
            case "refused" -> refused(args[1], args[2]);
            case "refused-later" -> refusedLater();
            case "epoll-refused" -> epollRefused();
            case "many-processors" -> manyProcessors();
            case "usual-locked-memory" -> usualLockedMemory();
            case "out-of-descriptors" -> {
                for (Config config : Config.selected()) {
                    System.out.println(config);
                    try (RuntimeFixture fixture =
                            startOnceFreed(config.builder().processors(2))) {
                        outOfDescriptors(fixture);
                    }
                }
            }
            case "out-of-threads" -> outOfThreads();
            case "exit-in-accept" -> exitInAccept(Config.valueOf(args[1]));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    /** Every kernel counts registered buffers as locked memory, but only some count the rings themselves. */
    private static void shortOfLockedMemory() throws IOException {
        assertThat(Libc.uid()).isNotZero();
        boolean ringsAreCounted = !Libc.setUpRing(4096);
        try (RuntimeFixture fixture =
                new RuntimeFixture(IoRuntime.builder().backend("auto").processors(2))) {
            serve(fixture);
            if (fixture.io.backendName().equals("epoll-best")) {
                assertThat(ringsAreCounted).as("a reason to avoid io_uring").isTrue();
                assertThat(fixture.io.backendReason()).containsPattern(LOCKED_MEMORY);
                expectRefusal(IoRuntime.builder().backend("uring").processors(2), LOCKED_MEMORY, RAISE_IT);
            }
        }
        expectRefusal(withHalfAMebibyteRegistered(1), LOCKED_MEMORY, RAISE_IT);
        for (Config config : urings()) {
            try (RuntimeFixture fixture = new RuntimeFixture(withRings(config).processors(2))) {
                serve(fixture);
            } catch (BackendUnavailableException e) {
                assertThat(e).hasMessageFindingMatch(LOCKED_MEMORY).hasMessageContaining(RAISE_IT);
            }
        }
    }

    private static void refusedLater() throws IOException {
        try (RuntimeFixture fixture = Config.HYBRID.start(1);
                DirectReads reads = new DirectReads(fixture, 32)) {
            Link link = fixture.link();
            fixture.echo(link.fd());
            reads.await(500);
            Libc.refuse(Libc.IO_URING_ENTER, Libc.EPERM);
            reads.await(500);
            reads.close();
            try (Crowd _ = new Crowd(fixture)) {
                GroupingTest.pingUntilGrouped(fixture, link);
                link.ping(1);
            }
            assertThat(fixture.count(UringCounter.RING_SENDS)).isZero();
            assertThat(Proc.rings())
                    .isNotEmpty()
                    .allSatisfy(ring -> assertThat(Proc.field(ring, "SqTail")).isEqualTo(Proc.field(ring, "SqHead")));
        }
    }

    private static void oneRing() throws Exception {
        try (RuntimeFixture first = new RuntimeFixture(withHalfAMebibyteRegistered(1))) {
            serve(first);
            expectRefusal(withHalfAMebibyteRegistered(1), LOCKED_MEMORY, RAISE_IT);
            try (RuntimeFixture auto =
                    new RuntimeFixture(IoRuntime.builder().backend("auto").processors(2))) {
                serve(auto);
            }
            serve(first);
        }
        startOnceFreed(withHalfAMebibyteRegistered(1)).close();
        // The second ring fails after the first was made, which must be given back.
        expectRefusal(withHalfAMebibyteRegistered(2), LOCKED_MEMORY, RAISE_IT);
        try (RuntimeFixture again = startOnceFreed(withHalfAMebibyteRegistered(1))) {
            serve(again);
        }
    }

    private static IoRuntime.Builder withHalfAMebibyteRegistered(int processors) {
        return IoRuntime.builder()
                .processors(processors)
                .backend(Config.REGISTERED.backend(
                        ring -> ring.sqEntries(8).cqEntries(16).poolBuffers(128).bufferBytes(4096)));
    }

    private static void refused(String call, String errno) throws IOException {
        if (Libc.uringAllowed()) {
            // What an earlier start has learnt of the kernel must not hide a filter that comes later.
            IoRuntime.builder().processors(1).start().close();
        }
        int number = switch (call) {
            case "io_uring_setup" -> Libc.IO_URING_SETUP;
            case "io_uring_enter" -> Libc.IO_URING_ENTER;
            default -> Libc.IO_URING_REGISTER;
        };
        Libc.refuse(number, errno.equals("EPERM") ? Libc.EPERM : Libc.ENOSYS);
        String cause = call + ": " + errno;
        try (RuntimeFixture fixture =
                new RuntimeFixture(IoRuntime.builder().backend("auto").processors(2))) {
            assertThat(fixture.io.backendName()).isEqualTo("epoll-best");
            assertThat(fixture.io.backendReason()).contains(cause);
            serve(fixture);
        }
        String cure = "seccomp";
        expectRefusal(IoRuntime.builder().backend("uring"), cause, cure);
        expectRefusal(IoRuntime.builder().backend("hybrid"), cause, cure);
        for (Config config : urings()) {
            expectRefusal(withRings(config), cause, cure);
        }
        assertThat(UringSupport.probe()).isNotEmpty().noneMatch(UringSupport.Feature::available);
    }

    private static void epollRefused() {
        Libc.refuse(Libc.EPOLL_PWAIT, Libc.EPERM);
        expectRefusal(IoRuntime.builder().backend("epoll-best"), "epoll_pwait", "EPERM");
    }

    private static void manyProcessors() throws IOException {
        assertThat(Libc.uid()).isNotZero();
        assertThat(128 * new UringBackend().sizes(128).lockedBytes()).isLessThan(8 << 20);
        try (RuntimeFixture fixture = Config.ADAPTIVE.start(128)) {
            serve(fixture);
        }
    }

    private static void usualLockedMemory() throws Exception {
        assertThat(Libc.uid()).isNotZero();
        try (RuntimeFixture fixture = new RuntimeFixture(IoRuntime.builder().processors(2))) {
            assertThat(fixture.io.backendName()).as(fixture.io.backendReason()).isEqualTo("hybrid");
            serve(fixture);
        }
        for (Config config : urings()) {
            System.out.println(config);
            try (RuntimeFixture fixture = startOnceFreed(config.builder().processors(2))) {
                serve(fixture);
            }
        }
    }

    private static void outOfDescriptors(RuntimeFixture fixture) throws Exception {
        serve(fixture);
        FD listener = fixture.listen();
        Link established = fixture.link();
        fixture.echo(established.fd());
        List<SocketChannel> clients = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            clients.add(SocketChannel.open());
        }
        List<FileChannel> hoard = new ArrayList<>();
        Throwable full = catchThrowable(() -> {
            while (true) {
                hoard.add(FileChannel.open(Path.of("/dev/null")));
            }
        });
        assertThat(full).isInstanceOf(IOException.class);
        for (int i = 0; i < clients.size(); i++) {
            clients.get(i).connect(listener.localAddress());
            clients.get(i).write(ByteBuffer.wrap(new byte[] {(byte) i}));
        }

        assertThatThrownBy(fixture.io::pipe).isInstanceOf(IOException.class).hasMessageContaining("EMFILE");
        assertThatThrownBy(() -> fixture.io.connect(listener.localAddress())).hasMessageContaining("EMFILE");
        assertThat(fixture.call(listener::accept).failure())
                .isInstanceOf(IOException.class)
                .hasMessageContaining("EMFILE");
        Wait.untilSteady("the processors stop polling", Duration.ofMillis(30), () -> fixture.count(Counter.POLLS));
        established.ping(0);

        for (FileChannel file : hoard) {
            file.close();
        }
        Set<Integer> accepted = new HashSet<>();
        for (int i = 0; i < clients.size(); i++) {
            accepted.add(fixture.call(() -> (int) Bytes.take(listener.accept(), 1)[0])
                    .get());
        }
        assertThat(accepted).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
        for (SocketChannel client : clients) {
            client.close();
        }
    }

    private static void outOfThreads() throws IOException {
        RuntimeFixture fixture = Config.ADAPTIVE.start(1);
        FD file = fixture.io.open(Files.createTempFile("ringpoll", ""), APPEND, DELETE_ON_CLOSE);
        // The JDK starts its own service threads for the first virtual thread that waits.
        fixture.run(() -> Thread.sleep(1)).get();
        Libc.forbidNewThreads();
        fixture.run(() -> {
                    file.write(new byte[100]);
                    file.sync();
                })
                .get();
        assertThat(file.size()).isEqualTo(100);
        assertThat(Proc.threads("iou-")).as("worker threads").isEmpty();
        fixture.io.close();
    }

    private static void exitInAccept(Config config) throws IOException {
        IoRuntime io = config.builder().processors(1).start();
        FD listener = io.listen(RuntimeFixture.ANY_PORT);
        Thread acceptor = new Task<>(io.threadFactory(), listener::accept).thread;
        Wait.until(
                "the accept is parked and the processor has slept",
                () -> LockSupport.getBlocker(acceptor) != null && io.stats().get(Counter.SLEEPS) > 0);
        System.out.println(((InetSocketAddress) listener.localAddress()).getPort());
        io.close();
        Runtime.getRuntime().halt(0);
    }

    private static List<Config> urings() {
        return Config.selected().stream().filter(Config::isUring).toList();
    }

    /** Does not skip where io_uring is refused, since that is the case under test. */
    private static IoRuntime.Builder withRings(Config config) {
        return IoRuntime.builder().backend(config.backend(ring -> ring));
    }

    /** The kernel gives back a closed ring's locked memory a little later. */
    private static RuntimeFixture startOnceFreed(IoRuntime.Builder builder) throws Exception {
        Instant giveUp = Instant.now().plus(Wait.PATIENCE);
        while (true) {
            try {
                return new RuntimeFixture(builder);
            } catch (BackendUnavailableException e) {
                if (Instant.now().isAfter(giveUp)) {
                    throw e;
                }
                Thread.sleep(50);
            }
        }
    }

    private static void expectRefusal(IoRuntime.Builder builder, String cause, String cure) {
        long descriptors = Proc.descriptors();
        long mappings = Proc.ringMappings();
        Set<Path> threads = Proc.threads("ringpoll-");
        assertThatThrownBy(() -> builder.start().close())
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageFindingMatch(cause)
                .hasMessageFindingMatch(cure);
        assertThat(Proc.descriptors()).as("descriptors").isLessThanOrEqualTo(descriptors);
        assertThat(Proc.ringMappings()).as("ring mappings").isLessThanOrEqualTo(mappings);
        Wait.until("no thread is left", () -> Proc.threads("ringpoll-").size() <= threads.size());
    }

    private static void serve(RuntimeFixture fixture) throws IOException {
        List<FD> ends = fixture.ends(32);
        List<Task<Void>> tasks = new ArrayList<>();
        for (FD end : ends) {
            tasks.add(fixture.run(() -> Bytes.expect(end, 0, 100_000)));
            tasks.add(fixture.run(() -> Bytes.send(end, 0, 100_000)));
        }
        Task.joinAll(tasks);
        for (FD end : ends) {
            end.close();
        }
    }
}

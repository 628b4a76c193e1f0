package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.uring.UringCounter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The runtime starts whole or not at all, however a program is packaged and its JVM restricted. */
class PackagingTest {
    private static final String SERVICES = "META-INF/services/dev.ringpoll.spi.Backend";

    @EveryBackend
    void everythingButEventsAndExtendedOptionsWorksOnTheBaseModuleAlone(Config config) throws Exception {
        config.assumeAvailable();
        ChildJvm.of(OnJavaBase.class, config.name())
                .option("--limit-modules=java.base")
                .succeeds();
    }

    /** Maven's shade plugin keeps the first of the files that have the same path. */
    @ParameterizedTest
    @ValueSource(strings = {"dev.ringpoll.uring.UringBackend", "dev.ringpoll.epoll.EpollBackend"})
    void everyBackendIsFoundInAJarThatKeptOneServiceFile(String kept, @TempDir Path folder) throws Exception {
        try (Stream<Path> jars = Files.list(ChildJvm.jars())) {
            for (Path jar :
                    jars.filter(file -> file.toString().endsWith(".jar")).toList()) {
                try (FileSystem copy = FileSystems.newFileSystem(Files.copy(jar, folder.resolve(jar.getFileName())))) {
                    Path services = copy.getPath(SERVICES);
                    if (Files.exists(services) && !Files.readString(services).contains(kept)) {
                        Files.delete(services);
                    }
                }
            }
        }
        ChildJvm.of(Shaded.class).option("-cp").option(folder + "/*").succeeds();
    }

    @Test
    void aJvmThatDeniesNativeAccessIsToldTheFlag() throws Exception {
        ChildJvm.of(WithoutNativeAccess.class).denyNativeAccess().succeeds();
    }

    static final class OnJavaBase {
        private OnJavaBase() {}

        /** Reaches each place that reports an event: a handoff, an overflow and an empty pool. */
        public static void main(String[] arguments) throws IOException {
            assertThat(ModuleLayer.boot().modules()).hasSize(1);
            Config config = Config.valueOf(arguments[0]);
            try (RuntimeFixture fixture =
                    config.start(1, ring -> ring.sqEntries(1).cqEntries(1).poolBuffers(1))) {
                List<Link> links = fixture.links(20);
                List<Task<Integer>> reads =
                        fixture.blockedReads(links.stream().map(Link::fd).toList());
                fixture.run(() -> {
                            for (Link link : links) {
                                Bytes.send(link.peer(), 0, 1);
                            }
                        })
                        .get();
                Task.joinAll(reads);
                try (Stall _ = Stall.spinning(fixture)) {
                    fixture.run(links.getFirst()::exchange).get();
                }
                assertThat(fixture.count(Counter.HANDOFFS)).isPositive();
                assertThat(fixture.count(UringCounter.OVERFLOWS) > 0).isEqualTo(config.isUring());
                talkThroughTheAdapters(fixture.io);
            }
        }

        private static void talkThroughTheAdapters(IoRuntime io) throws IOException {
            InetAddress loopback = InetAddress.getLoopbackAddress();
            try (ServerSocket listener = io.serverSocketFactory().createServerSocket(0, 1, loopback);
                    Socket client = io.socketFactory().createSocket(loopback, listener.getLocalPort());
                    Socket accepted = listener.accept()) {
                client.setOption(StandardSocketOptions.TCP_NODELAY, true);
                client.getOutputStream().write(42);
                assertThat(accepted.getInputStream().read()).isEqualTo(42);
            }
        }
    }

    static final class Shaded {
        private Shaded() {}

        public static void main(String[] arguments) throws IOException {
            assertThat(Shaded.class.getClassLoader().resources(SERVICES)).hasSize(1);
            assertThat(startAuto()).isEqualTo(Libc.uringAllowed() ? "hybrid" : "epoll-best");
            Libc.refuse(Libc.IO_URING_SETUP, Libc.EPERM);
            assertThat(startAuto()).isEqualTo("epoll-best");
        }

        private static String startAuto() throws IOException {
            try (IoRuntime io = IoRuntime.builder().processors(1).start()) {
                return io.backendName();
            }
        }
    }

    static final class WithoutNativeAccess {
        private WithoutNativeAccess() {}

        public static void main(String[] arguments) {
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(IoRuntime::builder)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageEndingWith("--enable-native-access=ALL-UNNAMED");
            }
        }
    }
}

package dev.ringpoll.experiments.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EchoServerTest {
    private static final String MIXED = "connections=8 payload=1 payload-max=200k depth=2 requests-per-connection=20";

    @TempDir
    static Path jars;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "backend=jdk",
                "backend=jdk api=native",
                "backend=threads",
                "backend=auto processors=2 work-us=10",
                "backend=epoll epoll-per-processor=true skip-empty-read=true",
                "backend=epoll-best skip-empty-read=false",
                "backend=epoll api=native",
                "backend=epoll api=lease",
                "backend=uring buffers=caller api=native",
                "backend=uring buffers=provided api=lease sq-entries=8 cq-entries=16 pool-buffers=8"
            })
    void echoesEveryByteAndReleasesItsConnections(String settings) throws Exception {
        try (Server server = start(settings)) {
            assertThat(load(server.address(), MIXED)).isPositive();
            await().until(() -> server.counters().get("open_connections") == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "epoll", "uring"})
    void aTimeoutIsCountedAndTheReadRetried(String backend) throws Exception {
        try (Server server = start("deadline-ms=1 backend=" + backend);
                Socket client = connect(server.address())) {
            await().until(() -> server.counters().get("timeouts") > 2);
            client.getOutputStream().write(42);
            assertThat(client.getInputStream().read()).isEqualTo(42);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spin", "sleep", "vfork"})
    void stallsRecur(String kind) throws Exception {
        try (Server server = start("backend=epoll stall-ms=5 stall-every-ms=10 stall=" + kind)) {
            await().until(() -> server.counters().get("stalls") >= 2);
            assertThat(server.counters().get("median_stall_nanos")).isGreaterThanOrEqualTo(5_000_000);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "epoll", "uring"})
    void serviceResumesAfterRunningOutOfDescriptors(String backend) throws Exception {
        Process server = new ProcessBuilder(ChildJvm.of(Main.class)
                        .under("prlimit", "--nofile=128")
                        .withRuntimeAccess()
                        .withFlags("-XX:TieredStopAtLevel=1")
                        .withClassPath(classPathOfJars())
                        .command("serve", "ECHO", "--backend", backend))
                .start();
        try {
            String banner = server.inputReader().readLine();
            assertThat(banner).startsWith("listening on 127.0.0.1:");
            InetSocketAddress address = Addresses.parse(banner.replace("listening on ", ""));
            List<Socket> crowd = new ArrayList<>();
            while (crowd.size() < 160) {
                crowd.add(connect(address));
            }
            assertThat(server.errorReader().readLine()).contains("cannot accept", "open files");
            try (Socket waiting = crowd.removeLast()) {
                waiting.getOutputStream().write(42);
                for (Socket socket : crowd) {
                    socket.close();
                }
                assertThat(waiting.getInputStream().read()).isEqualTo(42);
            }
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    /** Loading a class from a folder needs a free descriptor, whereas a jar is already open. */
    private static String classPathOfJars() {
        List<String> entries = new ArrayList<>();
        for (String entry : Pattern.compile(":")
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(path -> !path.isEmpty())
                .toList()) {
            Path jar = Files.isDirectory(Path.of(entry)) ? jars.resolve(entries.size() + ".jar") : Path.of(entry);
            if (!Files.exists(jar)) {
                ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "c0f", jar.toString(), "-C", entry, ".");
            }
            entries.add(jar.toString());
        }
        return String.join(":", entries);
    }

    private static Socket connect(InetSocketAddress address) throws IOException {
        Socket socket = new Socket(address.getAddress(), address.getPort());
        socket.setSoTimeout(20_000);
        return socket;
    }

    private static Server start(String settings) throws IOException {
        return Server.start(Server.Protocol.ECHO, settings(settings), Addresses.parse("127.0.0.1:0"));
    }

    private static long load(InetSocketAddress address, String load) throws IOException, InterruptedException {
        var conditions = new LoadGenerator.Conditions(Kernel.allowedCpus(), false, Duration.ofSeconds(20), 7);
        try (LoadGenerator generator = LoadGenerator.connect(address, LoadSpec.of(settings(load)), conditions)) {
            return generator.run(Duration.ofMillis(100)).requests();
        }
    }

    private static Settings settings(String words) {
        return Settings.of(words).checked(EnumSet.allOf(Setting.class));
    }
}

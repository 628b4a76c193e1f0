package dev.ringpoll.experiments.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.measure.ProcessBench;
import dev.ringpoll.experiments.measure.Trials;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.subjects.Site;
import dev.ringpoll.experiments.subjects.Trial;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PeersTest {
    private static final ProcessBench BENCH = new ProcessBench(Site.LOCAL);
    private static final String MIXED = " connections=32 payload=64 payload-max=512k depth=4 slow-percent=10";

    @AfterEach
    void noChildIsLeft() {
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    /** The generator checks every byte, so a trial that ends has been echoed correctly. */
    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "ECHO, backend=netty-epoll" + MIXED + ", Netty 4.2",
        "ECHO, backend=netty-uring" + MIXED + ", Netty 4.2",
        "ECHO, backend=netty-uring netty-buffer-ring=false connections=16, Netty 4.2",
        "ECHO, backend=netty-uring netty-bundles=true " + MIXED + ", Netty 4.2",
        "ECHO, backend=go" + MIXED + ", go1.",
        "ECHO, backend=c-epoll processors=2 requests-per-connection=10" + MIXED + ", gcc",
        "ECHO, backend=c-uring processors=2 requests-per-connection=10" + MIXED + ", gcc",
        "ECHO, backend=c-poll processors=2 requests-per-connection=10" + MIXED + ", gcc",
        "ECHO, backend=libuv requests-per-connection=10" + MIXED + ", libuv",
        "ECHO, backend=tokio processors=2 requests-per-connection=10" + MIXED + ", tokio",
        "ECHO, backend=erlang requests-per-connection=10" + MIXED + ", Erlang",
        "ECHO, backend=go connections=12 payload=100 reply=20k reply-writes=3 fan-out=4 depth=2 work-us=1, go1.",
        "ECHO, backend=netty-epoll connections=12 payload=100 reply=20k reply-writes=3 fan-out=4 depth=2, Netty 4.2",
        "ECHO, backend=netty-uring connections=8 payload=20k reply=3 requests-per-connection=7 work-us=1, Netty 4.2",
        "FILES, backend=go depth=8, go1.",
        "FILES, backend=fio depth=8, fio-"
    })
    void aPeerIsMeasuredAndNamesItsVersion(Workload workload, String settings, String version) throws Exception {
        Trial trial = trial(workload, settings);
        Prerequisites.require(BENCH.check(trial));

        Map<String, Double> metrics = Trials.measure(BENCH, trial).metrics();

        assertThat(metrics.get("requests")).isPositive();
        assertThat(metrics.get("server_cpu_us")).isPositive();
        assertThat(BENCH.peerVersion(trial).orElseThrow()).contains(version);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"go", "netty-epoll", "go reply=64", "netty-epoll reply=64"})
    void aPeerDoesTheWorkOfEachRequest(String peer) throws Exception {
        Trial trial = trial(Workload.ECHO, "connections=2 work-us=2000 backend=" + peer);
        Prerequisites.require(BENCH.check(trial));
        assertThat(Trials.measure(BENCH, trial).metrics().get("requests_per_s")).isBetween(1.0, 500.0);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"netty-epoll", "go", "c-epoll", "tokio", "erlang"})
    void serveRunsAPeerAtTheGivenAddressUntilItIsKilled(String peer) throws Exception {
        Prerequisites.require(
                Peer.of(Settings.of("backend=" + peer)).orElseThrow().whyUnavailable());
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.2"))) {
            port = free.getLocalPort();
        }
        Process serve = new ProcessBuilder(ChildJvm.of(Main.class)
                        .withRuntimeAccess()
                        .command("serve", "echo", "--backend=" + peer, "--bind=127.0.0.2", "--port=" + port))
                .start();
        List<ProcessHandle> started;
        try {
            assertThat(serve.inputReader().readLine()).isEqualTo("listening on 127.0.0.2:" + port);
            assertThat(Invocation.of("load --warmup 0s --duration 50ms --target 127.0.0.2:" + port)
                            .status())
                    .isZero();
            started = serve.children().toList();
        } finally {
            serve.destroyForcibly().waitFor();
        }
        await().until(() ->
                started.stream().allMatch(child -> child.info().command().isEmpty()));
    }

    /**
     * The client reads nothing until its writes block, which forces short sends and an empty buffer ring. With pauses,
     * pieces arrive singly, and the send that first falls short is one of c-uring's quiet ones.
     */
    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "GO, 4k, 0",
        "LIBUV, 4k, 0",
        "TOKIO, 4k, 0",
        "ERLANG, 4k, 0",
        "C_POLL, 4k, 0",
        "C_EPOLL, 4k, 0",
        "C_URING, 4k, 0",
        "C_URING, 64k, 2"
    })
    void aNativePeerSurvivesBackPressureAndEndsWithItsInput(Peer peer, String payload, int pauseMillis)
            throws Exception {
        Prerequisites.require(peer.whyUnavailable());
        byte[] sent = new byte[24 << 20];
        new Random(7).nextBytes(sent);
        Process server = new ProcessBuilder(
                        NativePeers.echo(peer, Settings.of("payload=" + payload).checked(Setting.ofLoad())))
                .start();
        try (Socket client = new Socket()) {
            InetSocketAddress address =
                    Addresses.parse(server.inputReader().readLine().replace("listening on ", ""));
            assertThat(address.getAddress().isLoopbackAddress()).isTrue();
            client.setReceiveBufferSize(64 << 10);
            client.setSoTimeout(20_000);
            client.connect(address);
            var written = new AtomicInteger();
            var writer = new FutureTask<Void>(() -> {
                for (int step = 48 << 10; written.get() < sent.length; written.addAndGet(step)) {
                    client.getOutputStream().write(sent, written.get(), step);
                    Thread.sleep(pauseMillis);
                }
                client.shutdownOutput();
                return null;
            });
            Thread.ofPlatform().daemon().start(writer);
            var seen = new AtomicInteger();
            await().until(() -> written.get() > 0 && seen.getAndSet(written.get()) == written.get());

            assertThat(Arrays.mismatch(client.getInputStream().readAllBytes(), sent))
                    .isEqualTo(-1);
            writer.get();
            server.getOutputStream().close();
            assertThat(server.waitFor(20, TimeUnit.SECONDS)).isTrue();
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ECHO, backend=fio, does not run this workload",
        "FILES, backend=c-uring, does not run this workload",
        "PARKED, backend=go, does not run this workload",
        "ECHO, backend=libuv work-us=10, --work-us does not apply to libuv",
        "FILES, backend=fio processors=2, --processors does not apply to fio",
        "ECHO, backend=uring netty-buffer-ring=false, applies only to netty-uring",
        "ECHO, backend=netty-uring netty-buffer-ring=false netty-bundles=true, needs Netty's buffer ring"
    })
    void whatAPeerWouldIgnoreIsRefused(Workload workload, String settings, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BENCH.check(trial(workload, settings)))
                .withMessageContaining(message);
    }

    private static Trial trial(Workload workload, String settings) {
        Profile smoke = Profile.SMOKE;
        return new Trial(
                workload,
                Settings.of(settings),
                Settings.of(settings).number(Setting.PROCESSORS),
                smoke.timing(Settings.NONE).minWarmup(),
                smoke.timing(Settings.NONE).maxWarmup(),
                smoke.timing(Settings.NONE).measuring(),
                7,
                true,
                Site.LOCAL);
    }
}

package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.applications.Callers;
import dev.ringpoll.experiments.files.RandomReads;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.NettyEcho;
import dev.ringpoll.experiments.peers.Peer;
import dev.ringpoll.experiments.programs.ProgramRuns;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.Server;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The main class of every measured JVM. It skips the command-line parser, which is slow to load. */
public final class ChildMain {
    private ChildMain() {}

    /** The command for a server that listens on any free port. */
    static List<String> command(Workload workload, Settings settings) {
        return command(workload, settings, 0, Path.of(""), 0);
    }

    /**
     * @param port the port to connect to, or 0 to run a server
     * @param file the file to read, or the file that holds an application's key store or password
     */
    static List<String> command(Workload workload, Settings settings, int port, Path file, long seed) {
        return Jvm.command(
                ChildMain.class,
                Stream.of(workload, settings, port, file, seed)
                        .map(Object::toString)
                        .toList());
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        // There is nothing to save, and a thread that fails makes the figures worthless.
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Settings settings = Settings.of(arguments[1]);
        int port = Integer.parseInt(arguments[2]);
        Path file = Path.of(arguments[3]);
        long seed = Long.parseLong(arguments[4]);
        ControlChannel.answerUntilEndOfInput(
                switch (Workload.valueOf(arguments[0])) {
                    case FILES -> readFile(settings, file, seed);
                    case PROGRAM -> runProgram(settings);
                    case APPLICATION -> port == 0 ? serveApplication(settings, file) : call(settings, port, file, seed);
                    default -> serve(settings);
                });
    }

    private static ControlChannel.Source serve(Settings settings) throws IOException {
        InetSocketAddress address = Addresses.resolve(
                System.getenv().getOrDefault(ServerProcess.HOST_VARIABLE, "127.0.0.1"),
                Integer.parseInt(System.getenv().getOrDefault(ServerProcess.PORT_VARIABLE, "0")));
        if (Peer.of(settings).isPresent()) {
            announce(NettyEcho.start(settings, address));
            return NettyEcho::counters;
        }
        Server server = Server.start(Server.Protocol.of(settings), settings, address);
        announce(server.address());
        return server::counters;
    }

    private static ControlChannel.Source readFile(Settings settings, Path file, long seed) throws IOException {
        Network network = Network.start(settings);
        RandomReads reads = RandomReads.start(network, file, settings, seed);
        return () -> SelfDrivenSubject.makeReport(reads::completed, network);
    }

    private static ControlChannel.Source runProgram(Settings settings) throws IOException {
        Network network = Network.start(settings);
        ProgramRuns runs = new ProgramRuns(network.threads(), settings);
        return new ControlChannel.Source() {
            @Override
            public Map<String, Long> counters() throws IOException {
                long operations = runs.awaitRun();
                return SelfDrivenSubject.makeReport(() -> operations, network);
            }

            @Override
            public long peakHeapBytes() throws InterruptedException {
                return runs.peakHeapBytes();
            }
        };
    }

    private static ControlChannel.Source serveApplication(Settings settings, Path keys) throws IOException {
        Network network = Network.start(settings);
        var requests = new LongAdder();
        announce(Application.of(settings).serve(network, keys, requests).address());
        return () -> SelfDrivenSubject.makeReport(requests::sum, network);
    }

    private static ControlChannel.Source call(Settings settings, int port, Path secret, long seed)
            throws IOException, InterruptedException {
        Network network = Network.start(settings);
        Callers callers = Callers.start(
                network.threads(), Application.of(settings).callers(network, port, secret), settings, seed);
        return new ControlChannel.Source() {
            @Override
            public Map<String, Long> counters() throws IOException {
                return SelfDrivenSubject.makeReport(callers::completed, network);
            }

            @Override
            public Histogram latency() {
                return callers.nextInterval();
            }
        };
    }

    private static void announce(InetSocketAddress address) {
        System.out.println(ServerProcess.LISTENING + Addresses.format(address));
    }
}

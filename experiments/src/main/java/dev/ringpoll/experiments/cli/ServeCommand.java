package dev.ringpoll.experiments.cli;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.Peer;
import dev.ringpoll.experiments.serve.Server;
import dev.ringpoll.experiments.serve.ServerRules;
import dev.ringpoll.experiments.serve.StatsPort;
import dev.ringpoll.experiments.subjects.ServerProcess;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = "Run one echo or HTTP server in this process, until it is stopped.",
        modelTransformer = SettingFlags.class,
        abbreviateSynopsis = true,
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ServeCommand extends Subcommand {
    @Parameters(paramLabel = "echo|http", description = "What to serve.")
    Server.Protocol protocol;

    @Option(names = "--port", paramLabel = "N", description = "Port to listen on (default: any free one).")
    int port;

    @Option(names = "--bind", paramLabel = "ADDR", description = "Address to listen on (default: ${DEFAULT-VALUE}).")
    String bind = "127.0.0.1";

    @Option(
            names = "--stats-port",
            paramLabel = "N",
            description = "Also tell CPU time and counters on this port, for `load --stats-port` (default: off).")
    int statsPort;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Settings settings = SettingFlags.given(spec);
        if (LoadSpec.replyBytes(settings) == 0) {
            settings.refuse(List.of(Setting.PAYLOAD), "applies only with --reply: a plain echo takes any size");
        }
        if (settings.is(Setting.API, "lease")) {
            settings.refuse(List.of(Setting.READ_BUFFER), "does not apply to --api lease, which has no buffer");
        }
        if (settings.is(Setting.BACKEND, "threads")) {
            settings.refuse(List.of(Setting.PROCESSORS), "does not apply to threads; confine the server with taskset");
        }
        Peer peer = Peer.of(settings).orElse(null);
        if (peer != null) {
            return serve(peer, protocol == Server.Protocol.HTTP ? settings.with(Setting.HTTP, "/") : settings);
        }
        try (Server server = start(settings, Addresses.resolve(bind, port));
                StatsPort _ = statsPort == 0 ? null : new StatsPort(server, Addresses.resolve(bind, statsPort))) {
            IoRuntime io = server.network().runtime();
            if (io != null && settings.is(Setting.BACKEND, "auto")) {
                err().println("auto chose " + io.backendName() + ": " + io.backendReason());
            }
            out().println("listening on " + Addresses.format(server.address()));

            new CountDownLatch(1).await();
        }
        return 0;
    }

    /** A peer ends with its input, and so with this process. */
    private int serve(Peer peer, Settings settings) throws IOException, InterruptedException {
        peer.check(Workload.ECHO, settings);
        ServerRules.check(protocol, settings);
        if (statsPort != 0) {
            throw new IllegalArgumentException(
                    "--stats-port does not apply to " + peer + "; use 'load --pid' or 'compare'");
        }
        return new ProcessBuilder(ServerProcess.of(settings, Addresses.resolve(bind, port))
                        .command())
                .inheritIO()
                .redirectInput(ProcessBuilder.Redirect.PIPE)
                .start()
                .waitFor();
    }

    private Server start(Settings settings, InetSocketAddress address) throws IOException {
        try {
            return Server.start(protocol, settings, address);
        } catch (BindException e) {
            throw new IOException(
                    "cannot listen on " + Addresses.format(address) + " (" + e.getMessage()
                            + "); choose a free --port and a --bind address of this machine",
                    e);
        }
    }
}

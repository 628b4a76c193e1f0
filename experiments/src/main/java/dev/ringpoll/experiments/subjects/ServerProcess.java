package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.peers.NativePeers;
import dev.ringpoll.experiments.peers.NettyEcho;
import dev.ringpoll.experiments.peers.Peer;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How to run a contestant's server. It must print {@code listening on HOST:PORT}, unless it is told its port. CPU, threads and
 * resident memory are read from outside.
 *
 * @param listen where it is to listen; port 0 leaves that to the server
 */
public record ServerProcess(List<String> program, Settings settings, InetSocketAddress listen) {
    static final String LISTENING = "listening on ";
    /** The environment variables that tell our own servers and the peers where to listen, if not on any port of loopback. */
    static final String HOST_VARIABLE = "RINGPOLL_HOST";

    static final String PORT_VARIABLE = "RINGPOLL_PORT";

    public static ServerProcess of(Settings settings, InetAddress address) throws IOException {
        boolean toldItsPort = settings.decoded(Setting.COMMAND).contains("{port}") || settings.has(Setting.SERVICE);
        return of(settings, new InetSocketAddress(address, toldItsPort ? freePort(address) : 0));
    }

    public static ServerProcess of(Settings settings, InetSocketAddress listen) throws IOException {
        return new ServerProcess(programOf(settings, listen), settings, listen);
    }

    /** Whether it answers on a {@link ControlChannel}, with its counters and its heap. */
    public boolean reportsOnItself() {
        boolean foreign = settings.has(Setting.COMMAND) || settings.has(Setting.JAR) || settings.has(Setting.SERVICE);
        return !foreign && Peer.of(settings).map(Peer::isNetty).orElse(true);
    }

    ServerProcess running(List<String> other) {
        return new ServerProcess(other, settings, listen);
    }

    /** The program, behind those that set its environment and its limits. */
    public List<String> command() throws IOException {
        String prefix = "env %s=%s %s=%s"
                .formatted(HOST_VARIABLE, listen.getAddress().getHostAddress(), PORT_VARIABLE, listen.getPort());
        if (settings.has(Setting.LOCKED_MEMORY)) {
            prefix += " prlimit --memlock=" + settings.number(Setting.LOCKED_MEMORY)
                    + (Kernel.lockableBytes() == Long.MAX_VALUE ? " setpriv --bounding-set=-ipc_lock" : "");
        }
        return Programs.command(prefix, program.toArray());
    }

    private static List<String> programOf(Settings settings, InetSocketAddress listen) throws IOException {
        String host = listen.getAddress().getHostAddress();
        if (settings.has(Setting.COMMAND)) {
            String line = settings.decoded(Setting.COMMAND);
            return List.of(
                    "sh",
                    "-c",
                    line.replace("{port}", Integer.toString(listen.getPort())).replace("{host}", host));
        }
        if (settings.has(Setting.SERVICE)) {
            return new SampleService(settings).command(listen);
        }
        Settings own = ServerRules.forServer(settings);
        if (settings.has(Setting.JAR)) {
            List<String> arguments =
                    new ArrayList<>(List.of("serve", settings.has(Setting.HTTP) ? "http" : "echo", "--bind=" + host));
            own.words().forEach(argument -> arguments.add("--" + argument));
            return Jvm.command(Path.of(settings.decoded(Setting.JAR)), arguments);
        }
        return switch (Peer.of(settings).orElse(null)) {
            case null -> ChildMain.command(Workload.ECHO, own.with(settings.only(List.of(Setting.HTTP))));
            case NETTY_EPOLL, NETTY_URING -> {
                // Netty also gets the load's settings, to size its buffer ring.
                List<String> command = ChildMain.command(Workload.ECHO, settings);
                command.addAll(1, NettyEcho.jvmFlags(settings));
                yield command;
            }
            case Peer peer -> NativePeers.echo(peer, settings);
        };
    }

    private static int freePort(InetAddress address) throws IOException {
        try (var socket = new ServerSocket(0, 1, address)) {
            return socket.getLocalPort();
        }
    }

    InetSocketAddress awaitAddress(ChildProcess server) throws IOException, InterruptedException {
        if (listen.getPort() == 0) {
            return printedAddress(server, listen.getAddress());
        }
        Duration startup = Duration.ofSeconds(settings.number(Setting.STARTUP_S));
        for (long endNanos = System.nanoTime() + startup.toNanos(); System.nanoTime() - endNanos < 0; ) {
            try (var socket = new Socket()) {
                socket.connect(listen, Math.toIntExact(startup.toMillis()));
                return listen;
            } catch (ConnectException | SocketTimeoutException e) {
                // This also is the pause between tries.
                if (server.hasDied()) {
                    throw new IOException("it never listened on its port", e);
                }
            }
        }
        throw new IOException("the server did not listen on " + Addresses.format(listen) + " within "
                + startup.toSeconds() + " s; check that it uses {port}, or give it longer with startup-s=N");
    }

    /** Waits for the server's address, which must be the one that it was given, since we are about to load it. */
    static InetSocketAddress printedAddress(ChildProcess server, InetAddress given)
            throws IOException, InterruptedException {
        String printed = server.await(LISTENING).strip();
        InetSocketAddress address;
        try {
            address = Addresses.parse(printed);
        } catch (IllegalArgumentException e) {
            throw new IOException("'" + LISTENING + printed + "' names no address: " + e.getMessage(), e);
        }
        if (address.getAddress().isAnyLocalAddress()) {
            return new InetSocketAddress(given, address.getPort());
        }
        if (given.isLoopbackAddress()
                ? !address.getAddress().isLoopbackAddress()
                : !address.getAddress().equals(given)) {
            throw new IOException("the server listens on " + printed + ", and a contestant must listen on "
                    + (given.isLoopbackAddress()
                            ? "loopback"
                            : given.getHostAddress() + ", which {host} in its command stands for"));
        }
        return address;
    }

    Map<String, Long> counters(ChildProcess child) throws IOException, InterruptedException {
        return reportsOnItself() ? ControlChannel.counters(child) : Map.of();
    }

    Map<String, Long> memory(ChildProcess child) throws IOException, InterruptedException {
        return reportsOnItself() ? ControlChannel.memory(child) : Map.of();
    }
}

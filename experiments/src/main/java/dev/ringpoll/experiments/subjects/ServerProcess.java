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
 * How to run a contestant's server. It must print {@code listening on HOST:PORT}, unless it is told its port. CPU, threads and resident memory
 * are read from outside.
 *
 * @param reportsOnItself whether it answers on a {@link ControlChannel}, with its counters and its heap
 * @param port the one that it was told, or 0
 * @param startup how long it may take to accept on that port
 */
public record ServerProcess(List<String> command, boolean reportsOnItself, int port, Duration startup) {
    private static final String PORT = "{port}";
    static final String LISTENING = "listening on ";

    private ServerProcess(List<String> command, boolean reportsOnItself) {
        this(command, reportsOnItself, 0, Duration.ZERO);
    }

    public static ServerProcess of(Settings settings) throws IOException {
        ServerProcess server = unlimited(settings);
        if (!settings.has(Setting.LOCKED_MEMORY)) {
            return server;
        }
        String limit = "prlimit --memlock=" + settings.number(Setting.LOCKED_MEMORY);
        String prefix = Kernel.lockableBytes() == Long.MAX_VALUE ? limit + " setpriv --bounding-set=-ipc_lock" : limit;
        return new ServerProcess(Programs.command(prefix, server.command.toArray()), server.reportsOnItself);
    }

    private static ServerProcess unlimited(Settings settings) throws IOException {
        if (settings.has(Setting.COMMAND)) {
            String line = settings.decoded(Setting.COMMAND);
            int port = line.contains(PORT) ? freePort() : 0;
            return new ServerProcess(
                    List.of("sh", "-c", line.replace(PORT, Integer.toString(port))),
                    false,
                    port,
                    Duration.ofSeconds(settings.number(Setting.STARTUP_S)));
        }
        Settings own = ServerRules.forServer(settings);
        if (settings.has(Setting.JAR)) {
            List<String> arguments = new ArrayList<>(List.of("serve", settings.has(Setting.HTTP) ? "http" : "echo"));
            own.words().forEach(argument -> arguments.add("--" + argument));
            return new ServerProcess(Jvm.command(Path.of(settings.decoded(Setting.JAR)), arguments), false);
        }
        return switch (Peer.of(settings).orElse(null)) {
            case null ->
                new ServerProcess(
                        ChildMain.command(Workload.ECHO, own.with(settings.only(List.of(Setting.HTTP)))), true);
            case NETTY_EPOLL, NETTY_URING -> {
                // Netty also gets the load's settings, to size its buffer ring.
                List<String> command = ChildMain.command(Workload.ECHO, settings);
                command.addAll(1, NettyEcho.jvmFlags(settings));
                yield new ServerProcess(command, true);
            }
            case Peer peer -> new ServerProcess(NativePeers.echo(peer, settings), false);
        };
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    InetSocketAddress awaitAddress(ChildProcess server) throws IOException, InterruptedException {
        if (port == 0) {
            return printedAddress(server);
        }
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        for (long endNanos = System.nanoTime() + startup.toNanos(); System.nanoTime() - endNanos < 0; ) {
            try (var socket = new Socket()) {
                socket.connect(address, Math.toIntExact(startup.toMillis()));
                return address;
            } catch (ConnectException | SocketTimeoutException e) {
                // This also is the pause between tries.
                if (server.hasDied()) {
                    throw new IOException("it never listened on its port", e);
                }
            }
        }
        throw new IOException("the server did not listen on " + Addresses.format(address) + " within "
                + startup.toSeconds() + " s; check that it uses {port}, or give it longer with startup-s=N");
    }

    /** Waits for the server's address, which must be this machine's loopback, since we are about to load it. */
    static InetSocketAddress printedAddress(ChildProcess server) throws IOException, InterruptedException {
        String printed = server.await(LISTENING).strip();
        InetSocketAddress address;
        try {
            address = Addresses.parse(printed);
        } catch (IllegalArgumentException e) {
            throw new IOException("'" + LISTENING + printed + "' names no address: " + e.getMessage(), e);
        }
        if (address.getAddress().isAnyLocalAddress()) {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort());
        }
        if (!address.getAddress().isLoopbackAddress()) {
            throw new IOException("the server listens on " + printed + ", and a contestant must listen on loopback");
        }
        return address;
    }

    Map<String, Long> counters(ChildProcess child) throws IOException, InterruptedException {
        return reportsOnItself ? ControlChannel.counters(child) : Map.of();
    }

    Map<String, Long> memory(ChildProcess child) throws IOException, InterruptedException {
        return reportsOnItself ? ControlChannel.memory(child) : Map.of();
    }
}

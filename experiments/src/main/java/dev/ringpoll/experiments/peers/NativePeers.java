package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.files.RandomReads;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.load.BytePattern;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command lines of the peers that are built from source. Each exits when its input ends. */
public final class NativePeers {
    private NativePeers() {}

    public static List<String> echo(Peer peer, Settings settings) throws IOException {
        int processors = settings.number(Setting.PROCESSORS);
        int bufferBytes = settings.number(Setting.READ_BUFFER);
        ReceiveBuffers.Ring ring = ReceiveBuffers.of(settings).wholeRing();
        String replies = "-work=%sns -payload=%s -reply=%s -writes=%s"
                .formatted(
                        ServerRules.workNanos(settings),
                        settings.number(Setting.PAYLOAD),
                        LoadSpec.replyBytes(settings),
                        settings.number(Setting.REPLY_WRITES));
        return switch (peer) {
            case GO -> command(peer, "peer", "-processors=" + processors + " -buffer=" + bufferBytes + " " + replies);
            case C_POLL -> command(peer, "echo_poll", "" + processors);
            case C_EPOLL -> command(peer, "echo_epoll", "" + processors);
            case C_URING -> command(peer, "echo_uring", processors + " " + ring.buffers() + " " + ring.bufferBytes());
            case LIBUV -> command(peer, "echo_libuv", "" + processors);
            case TOKIO -> command(peer, "target/release/echo_tokio", processors + " " + bufferBytes);
            // By default an idle scheduler spins for a while, which would count as the cost of a request.
            case ERLANG ->
                Programs.command(
                        "erl -noshell +S %1$s:%1$s +sbwt none +sbwtdcpu none +sbwtdio none -run echo_erlang main %2$s -pa"
                                .formatted(processors, bufferBytes),
                        Builds.product(peer, ""));
            case NETTY_EPOLL, NETTY_URING, FIO ->
                throw new IllegalArgumentException(peer + " is not built from source");
        };
    }

    /** Go's reader answers requests for its counters as a measured JVM does. */
    public static List<String> goReads(Path file, Settings settings, long seed) throws IOException {
        return command(
                Peer.GO,
                "peer",
                "-processors=%s -buffer=%s -direct=%s -depth=%s -period=%s -seed=%s -file=%s"
                        .formatted(
                                settings.number(Setting.PROCESSORS),
                                RandomReads.payloadBytes(settings),
                                settings.isOn(Setting.DIRECT),
                                settings.number(Setting.DEPTH),
                                BytePattern.PERIOD,
                                seed,
                                file));
    }

    private static List<String> command(Peer peer, String program, String arguments) throws IOException {
        return Stream.concat(Stream.of(Builds.product(peer, program).toString()), Stream.of(arguments.split(" ")))
                .toList();
    }
}

package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.load.BytePattern;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The command lines of the peers that are built from source. Each exits when its input ends. */
public final class NativePeers {
    private static final int DEFAULT_BUFFER_BYTES = 4096;

    private NativePeers() {}

    public static List<String> echo(Peer peer, Settings settings) throws IOException {
        int processors = settings.number(Setting.PROCESSORS);
        int bufferBytes = settings.number(Setting.READ_BUFFER);
        return switch (peer) {
            case GO ->
                words(
                        Builds.go(),
                        "-processors=" + processors,
                        "-buffer=" + bufferBytes,
                        "-work=" + ServerRules.workNanos(settings) + "ns",
                        "-payload=" + settings.number(Setting.PAYLOAD),
                        "-reply=" + LoadSpec.replyBytes(settings),
                        "-writes=" + settings.number(Setting.REPLY_WRITES));
            case C_POLL -> words(Builds.c("echo_poll"), processors);
            case C_EPOLL -> words(Builds.c("echo_epoll"), processors);
            case C_URING -> {
                ReceiveBuffers.Ring ring = ReceiveBuffers.of(settings).wholeRing();
                yield words(Builds.c("echo_uring"), processors, ring.buffers(), ring.bufferBytes());
            }
            case LIBUV -> words(Builds.libuv(), processors);
            case TOKIO -> words(Builds.tokio(), processors, bufferBytes);
            // By default an idle scheduler spins for a while, which would count as the cost of a request.
            case ERLANG ->
                Tool.ERLANG.command(
                        "-noshell",
                        "+S",
                        processors + ":" + processors,
                        "+sbwt",
                        "none",
                        "+sbwtdcpu",
                        "none",
                        "+sbwtdio",
                        "none",
                        "-pa",
                        Objects.requireNonNull(Builds.erlang().getParent()).toString(),
                        "-run",
                        "echo_erlang",
                        "main",
                        Integer.toString(bufferBytes));
            case NETTY_EPOLL, NETTY_URING, FIO ->
                throw new IllegalArgumentException(peer + " is not built from source");
        };
    }

    /** Go's reader answers requests for its counters as a measured JVM does. */
    public static List<String> goReads(Path file, Settings settings, long seed) throws IOException {
        return words(
                Builds.go(),
                "-processors=" + settings.number(Setting.PROCESSORS),
                "-buffer=" + settings.number(Setting.PAYLOAD, DEFAULT_BUFFER_BYTES),
                "-file=" + file,
                "-direct=" + settings.isOn(Setting.DIRECT),
                "-depth=" + settings.number(Setting.DEPTH),
                "-period=" + BytePattern.PERIOD,
                "-seed=" + seed);
    }

    private static List<String> words(Object... parts) {
        return Stream.of(parts).map(String::valueOf).toList();
    }
}

package dev.ringpoll.experiments.model;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Every setting of a server or a load. A trial's keys and the flags of {@code serve} and {@code load} are these. */
public enum Setting {
    BACKEND(
            oneOf(
                    Stream.concat(Stream.of("auto"), Installed.BACKENDS.stream())
                            .toList(),
                    "jdk",
                    "threads",
                    "netty-epoll",
                    "netty-uring",
                    "go",
                    "c-poll",
                    "c-epoll",
                    "c-uring",
                    "libuv",
                    "tokio",
                    "erlang",
                    "fio"),
            "Whose sockets and threads to use (default: auto). Other projects' are for run and compare alone."),
    PROCESSORS(count(1, 1024), "Threads that run handlers (default: 1)."),
    HANDOFF(onOrOff(), "Move a stuck processor to a spare carrier (default: true)."),
    EPOLL_PER_PROCESSOR(onOrOff(), "epoll: an instance for each processor."),
    SKIP_EMPTY_READ(onOrOff(), "epoll: skip the read that would only return EAGAIN."),
    BUFFERS(oneOf(Installed.POLICIES), "uring: who owns the memory while a read waits."),
    SQ_ENTRIES(size(1, 32_768), "uring: submission entries a ring."),
    CQ_ENTRIES(size(1, 65_536), "uring: completion slots a ring."),
    POOL_BUFFERS(size(1, 32_768), "uring: pool buffers a ring."),
    BUFFER_BYTES(size(1, 1 << 30), "uring: size of a pool buffer."),
    RING(oneOf("cooperative", "deferred", "sqpoll"), "uring: who runs the ring's work."),
    SUBMIT(oneOf("at-once", "per-pass", "when-idle"), "uring: when queued entries go to the kernel."),
    WRITES(oneOf("adaptive", "direct", "ring", "zero-copy"), "uring: how a write is sent."),
    FIXED_DESCRIPTORS(onOrOff(), "uring: register descriptors with the ring."),
    MULTISHOT_ACCEPT(onOrOff(), "uring: keep one accept armed."),
    API(
            oneOf("heap", "native", "lease", "socket"),
            "What the echo handler reads into (default: heap); socket is heap through java.net."),
    READ_BUFFER(size(1, 16 << 20), "The handler's buffer (default: 4k; for http 8k, which bounds a request's head)."),
    WORK_US(
            new Decimal(1_000_000),
            "Busy work for each request, in microseconds, such as 30 or 0.3. A plain echo's request is one read."),
    REPLY_WRITES(count(1, 1024), "Send each reply in this many writes (default: 1)."),
    DEADLINE_MS(count(1, 86_400_000), "Move the read deadline this far ahead on every read; retry on timeout."),
    STALL(oneOf("spin", "sleep", "fsync"), "Have one thread hold its carrier from time to time."),
    STALL_MS(count(1, 10_000), "How long a stall lasts (default: 20)."),
    STALL_EVERY_MS(count(1, 3_600_000), "From one stall's start to the next (default: five times its length)."),

    CONNECTIONS(count(1, 60_000), "Connections to open (default: 64)."),
    PAYLOAD(size(1, 64 << 20), "Bytes a request (default: 128)."),
    PAYLOAD_MAX(size(1, 64 << 20), "Mix sizes log-uniformly from --payload up to this."),
    REPLY(size(1, 16 << 20), "Bytes a reply (default: a plain echo)."),
    FAN_OUT(count(1, 60_000), "Each request is answered on this many connections (default: 1)."),
    ACTIVE_PERCENT(count(1, 100), "Share of connections that send; the rest stay silent (default: 100)."),
    RATE(count(1, 100_000_000), "Requests a second, in an open loop (default: a closed loop)."),
    BURST(count(1, 1_000_000), "Requests that fall due together in an open loop (default: 1)."),
    DEPTH(count(1, 4096), "Requests in flight on a connection (default: 1)."),
    REQUESTS_PER_CONNECTION(count(1, Integer.MAX_VALUE), "Reconnect after this many (default: never)."),
    SKEW_PERCENT(count(0, 100), "Share of requests that go to a tenth of the connections (default: no skew)."),
    SLOW_PERCENT(count(0, 100), "Share of active connections that read late and in pieces (default: 0)."),
    GENERATOR_SLEEPS(
            onOrOff(),
            "Sleep while waiting for answers, so that a server on this machine pays to wake the generator (default: only on CPUs that it shares)."),

    APPLICATION(oneOf("httpcore", "tls", "jedis", "pgjdbc"), "The library that an application trial runs."),
    NETTY_BUFFER_RING(onOrOff(), "netty-uring: multishot receive into a buffer ring (default: if the kernel can)."),
    NETTY_BUNDLES(onOrOff(), "netty-uring: let one receive fill several buffers of the ring (default: false)."),
    DIRECT(onOrOff(), "Read the file with O_DIRECT."),
    COLD_THREADS(onOrOff(), "Measure on the connections that warmed the server's JVM."),
    PROFILE_CPU(onOrOff(), "Sample the server's stacks with perf, and split its CPU time."),
    FRAME_POINTERS(onOrOff(), "Make a profiled JVM keep frame pointers: whole stacks, but slower thread switches."),
    COUNT_SYSCALLS(onOrOff(), "Count the server's system calls with perf."),
    JAR(new Text(), "Another build's jar, whose own serve runs the contestant."),
    COMMAND(new Text(), "A shell command that starts an echo server.");

    @SuppressWarnings("ImmutableEnumChecker") // Every Values is a record of constants.
    private final Values values;

    private final String description;

    Setting(Values values, String description) {
        this.values = values;
        this.description = description;
    }

    public static Set<Setting> ofServer() {
        return EnumSet.range(BACKEND, STALL_EVERY_MS);
    }

    /** A server that does not just echo is also told the sizes. */
    public static Set<Setting> ofServe() {
        return union(ofServer(), EnumSet.of(PAYLOAD, REPLY));
    }

    /** What may differ between the contestants of a comparison. */
    public static Set<Setting> ofContestant() {
        return union(union(ofServer(), ofNetty()), EnumSet.of(JAR, COMMAND));
    }

    /** What a comparison can set for all its contestants. */
    public static Set<Setting> ofComparison() {
        return union(ofLoad(), EnumSet.range(PROCESSORS, STALL_EVERY_MS));
    }

    public static Set<Setting> ofLoad() {
        return EnumSet.range(CONNECTIONS, GENERATOR_SLEEPS);
    }

    public static Set<Setting> ofNetty() {
        return EnumSet.range(NETTY_BUFFER_RING, NETTY_BUNDLES);
    }

    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String flag() {
        return "--" + key();
    }

    public String description() {
        return values instanceof Choice choice && !isSwitch()
                ? description + " One of: " + String.join(", ", choice.names()) + "."
                : description;
    }

    public String label() {
        return isSwitch() ? "true|false" : values instanceof Choice ? "NAME" : "N";
    }

    public boolean isSwitch() {
        return values.equals(onOrOff());
    }

    /** The one spelling of a value: a plain integer or a lower-case name. */
    String canonical(String text) {
        try {
            return values.canonical(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(flag() + ": " + e.getMessage(), e);
        }
    }

    private interface Values {
        String canonical(String text);
    }

    private record Choice(List<String> names) implements Values {
        @Override
        public String canonical(String text) {
            String name = text.strip().toLowerCase(Locale.ROOT).replace('_', '-');
            if (!names.contains(name)) {
                throw new IllegalArgumentException("'" + text + "' is not one of " + String.join(", ", names));
            }
            return name;
        }
    }

    private record Range(ToLongFunction<String> parser, long min, long max) implements Values {
        @Override
        public String canonical(String text) {
            long value = parser.applyAsLong(text);
            if (value < min || value > max) {
                throw new IllegalArgumentException(text + " is out of range; use " + min + " to " + max);
            }
            return Long.toString(value);
        }
    }

    /** At most two places, since 1.000 is a thousand in some locales. */
    private record Decimal(long max) implements Values {
        @Override
        public String canonical(String text) {
            return text.strip().matches("\\d{1,3}[.,]\\d{1,2}")
                    ? new BigDecimal(text.strip().replace(',', '.'))
                            .stripTrailingZeros()
                            .toPlainString()
                    : count(0, max).canonical(text);
        }
    }

    /** Made by {@link Settings#encode}, so that it is one word. */
    private record Text() implements Values {
        @Override
        public String canonical(String text) {
            if (text.isEmpty()) {
                throw new IllegalArgumentException("it is empty");
            }
            return text;
        }
    }

    private static Set<Setting> union(Set<Setting> some, Set<Setting> others) {
        Set<Setting> all = EnumSet.copyOf(some);
        all.addAll(others);
        return all;
    }

    private static Values oneOf(String... names) {
        return new Choice(Arrays.asList(names));
    }

    private static Values oneOf(List<String> names, String... more) {
        return new Choice(Stream.concat(names.stream(), Stream.of(more)).toList());
    }

    private static Values onOrOff() {
        return oneOf("true", "false");
    }

    private static Values count(long min, long max) {
        return new Range(Sizes::parseCount, min, max);
    }

    private static Values size(long min, long max) {
        return new Range(Sizes::parseBytes, min, max);
    }
}

package dev.ringpoll.experiments.model;

import static dev.ringpoll.experiments.model.Values.SWITCH;
import static dev.ringpoll.experiments.model.Values.TEXT;
import static dev.ringpoll.experiments.model.Values.count;
import static dev.ringpoll.experiments.model.Values.decimal;
import static dev.ringpoll.experiments.model.Values.oneOf;
import static dev.ringpoll.experiments.model.Values.size;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Every setting of a server, a load or a trial, with its range and default. The commands' flags are made from these.
 */
public enum Setting {
    BACKEND(
            oneOf(
                    "auto",
                    String.join(" ", Installed.BACKENDS),
                    "jdk threads netty-epoll netty-uring go c-poll c-epoll c-uring libuv tokio erlang fio"),
            "auto",
            "Whose sockets and threads to use. epoll-best is epoll with all of its options on."),
    PROCESSORS(count(1, 1024), "1", "Threads that run handlers."),
    HANDOFF(SWITCH, "true", "Move a stuck processor to a spare carrier."),
    WRITE_BEHIND(SWITCH, "Let small writes return at once, and send them together when the pass ends."),
    BATCH_WINDOW_US(count(0, 10_000), "Let arrivals gather for this long after a pass."),
    EPOLL_PER_PROCESSOR(SWITCH, "epoll: an instance for each processor."),
    SKIP_EMPTY_READ(SWITCH, "epoll: skip the read that would only return EAGAIN."),
    GROUP_WRITES(SWITCH, "epoll, hybrid: send the small replies of a busy pass together."),
    RING_WRITES(SWITCH, "hybrid: send each group of writes through a ring. On unless given."),
    RING_READS(SWITCH, "hybrid: read many ready sockets through a ring. On unless given."),
    RING_FILES(SWITCH, "hybrid: make file calls through a ring where that pays. On unless given."),
    BUFFERS(new Values.Choice(Installed.POLICIES), "uring: who owns the memory while a read waits."),
    SQ_ENTRIES(size(32_768), "uring: submission entries a ring."),
    CQ_ENTRIES(size(65_536), "uring: completion slots a ring."),
    POOL_BUFFERS(size(32_768), "uring: pool buffers a ring."),
    BUFFER_BYTES(size(1 << 30), "uring: size of a pool buffer."),
    RING(oneOf("deferred cooperative sqpoll"), "uring: who runs the ring's work."),
    SUBMIT(oneOf("at-once per-pass when-idle"), "uring: when queued entries go to the kernel."),
    WRITES(oneOf("adaptive direct ring zero-copy"), "uring: how a write is sent."),
    FIXED_DESCRIPTORS(SWITCH, "uring: register descriptors with the ring."),
    MULTISHOT_ACCEPT(SWITCH, "uring: keep one accept armed."),

    API(oneOf("heap native lease socket"), "heap", "What the handler reads into; socket is heap through java.net."),
    READ_BUFFER(
            size(16 << 20),
            "4096",
            "The handler's buffer. For http it bounds a request's head, and is 8k unless given."),
    WORK_US(
            decimal(1_000_000),
            "0",
            "Busy work for each request, in microseconds, such as 30 or 0.3. A plain echo's request is one read."),
    SLOW_SYSCALLS_NS(count(0, 10_000), "Make every system call take this much longer, with a seccomp filter."),
    REPLY_WRITES(count(1, 1024), "1", "Send each reply in this many writes."),
    GATHER_REPLY(SWITCH, "Copy a reply's pieces into a buffer and write that once, as a buffered stream would."),
    DEADLINE_MS(count(1, 86_400_000), "Move the read deadline this far ahead on every read; retry on timeout."),
    STALL(oneOf("spin sleep vfork"), "Have one thread hold its carrier from time to time; vfork is uninterruptible."),
    STALL_MS(count(1, 10_000), "20", "How long a stall lasts."),
    STALL_EVERY_MS(count(1, 3_600_000), "From one stall's start to the next. Without it, five times its length."),

    CONNECTIONS(count(1, 100_000_000), "64", "Open connections."),
    PAYLOAD(size(64 << 20), "128", "Bytes a request."),
    PAYLOAD_MAX(size(64 << 20), "Mix sizes log-uniformly from --payload up to this."),
    REPLY(size(16 << 20), "Bytes a reply. Without it, a plain echo."),
    FAN_OUT(count(1, 60_000), "1", "Each request is answered on this many connections."),
    ACTIVE_PERCENT(count(1, 100), "100", "Share of connections that send; the rest stay silent."),
    RATE(count(1, 100_000_000), "Requests a second, in an open loop. Without it, a closed loop."),
    BURST(count(1, 1_000_000), "1", "Requests that fall due together in an open loop."),
    DEPTH(count(1, 4096), "1", "Requests in flight on a connection, or reads on a file."),
    REQUESTS_PER_CONNECTION(count(1, Integer.MAX_VALUE), "Reconnect after this many."),
    SKEW_PERCENT(count(0, 100), "Share of requests that go to a tenth of the connections."),
    SLOW_PERCENT(count(0, 100), "0", "Share of active connections that read late and in pieces."),
    HTTP(TEXT, "Send HTTP/1.1 requests for this path, in place of an echo."),
    METHOD(TEXT, "http: the method. Without it GET, or POST with a body."),
    HEADER(TEXT, "http: 'Name: value', or @FILE with one a line. May be repeated."),
    BODY(TEXT, "http: the request's body, or @FILE."),
    EXPECT_STATUS(count(200, 599), "http: the right status. Without it, any 2xx."),
    EXPECT_BODY(TEXT, "http: the right body, or @FILE. Without it, each must equal the server's first."),
    EXPECT_TEXT(TEXT, "http: for bodies that vary, a text that each must contain."),
    GENERATOR_SLEEPS(
            SWITCH,
            "Sleep while waiting, so that a local server pays to wake the generator. Without it, only on shared CPUs."),

    NETTY_BUFFER_RING(SWITCH, "netty-uring: multishot receive into a buffer ring. Without it, if the kernel can."),
    NETTY_BUNDLES(SWITCH, "false", "netty-uring: let one receive fill several buffers of the ring."),
    JAR(TEXT, "Another build's jar, whose own serve runs the contestant."),
    COMMAND(TEXT, "A shell command that starts a server."),
    STARTUP_S(count(1, 3600), "60", "How long a command with {port} may take to listen."),
    SERVICE(oneOf("spring tomcat jetty helidon netty jdk"), "The framework of the sample service that a trial runs."),
    PLATFORM_THREADS(SWITCH, "Run the sample service on platform threads, although under the agent."),
    NEWEST_JDK(SWITCH, "Run the sample service on the newest JDK, with a poller for each carrier."),

    REST_MS(
            count(1, 1000),
            "Send nothing for this long before each window, so that what the last one left has died down."),
    LOCKED_MEMORY(size(1 << 30), "Run the server under this limit on locked memory, also as root."),
    KEEP_JIT_WINDOWS(SWITCH, "Keep the windows in which the JIT ran, which are otherwise repeated."),
    PROFILE_CPU(SWITCH, "Sample the server's stacks with perf, and split its CPU time."),
    FRAME_POINTERS(SWITCH, "Make a profiled JVM keep frame pointers: whole stacks, but slower thread switches."),
    COUNT_SYSCALLS(SWITCH, "Count the server's system calls with perf."),

    APPLICATION(oneOf("httpcore tls jedis pgjdbc"), "The library that an application trial runs."),
    PROGRAM(
            oneOf("tree ping-pong queue lock monitor pool sleeps timed-waits burst mixed"),
            "The program without I/O that a trial runs."),
    DIRECT(SWITCH, "Read the file with O_DIRECT."),
    UNCHECKED(SWITCH, "Do not look at the bytes read from the file, as fio does not."),
    BENCHMARK(TEXT, "A JMH benchmark's class and method."),
    CALL(
            oneOf("heap-buffer direct-buffer segment lease socket platform-thread unix pipe udp connect file-read"
                    + " file-write ready-read move-deadline start hand-off park sleep"),
            "What CallBench times."),
    SIZE(count(1, 4096), "No-ops a batch."),
    LOAD_PERCENT(count(1, 100), "Offered load, as a share of the slowest contestant's capacity.");

    @SuppressWarnings("ImmutableEnumChecker") // Every Values holds only constants.
    private final Values values;

    private final String key = name().toLowerCase(Locale.ROOT).replace('_', '-');
    private final String byDefault;
    private final String description;

    Setting(Values values, String description) {
        this(values, "", description);
    }

    Setting(Values values, String byDefault, String description) {
        this.values = values;
        this.byDefault = byDefault;
        this.description = description;
    }

    public static Setting named(String key) {
        return valueOf(key.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** A range of the constants, and some more. */
    public static Set<Setting> from(Setting first, Setting last, Setting... more) {
        Set<Setting> group = EnumSet.range(first, last);
        group.addAll(List.of(more));
        return group;
    }

    public static Set<Setting> ofRuntime(Setting... more) {
        return from(BACKEND, MULTISHOT_ACCEPT, more);
    }

    public static Set<Setting> ofUring() {
        return from(BUFFERS, MULTISHOT_ACCEPT);
    }

    /** Those of the runtime and of the handler. */
    public static Set<Setting> ofServer(Setting... more) {
        return from(BACKEND, STALL_EVERY_MS, more);
    }

    /** What may differ between the contestants of a comparison. */
    public static Set<Setting> ofContestant() {
        return ofServer(NETTY_BUFFER_RING, NETTY_BUNDLES, JAR, COMMAND, STARTUP_S, REST_MS);
    }

    public static Set<Setting> ofLoad() {
        return from(CONNECTIONS, GENERATOR_SLEEPS);
    }

    public static Set<Setting> ofHttp(Setting... more) {
        return from(HTTP, EXPECT_TEXT, more);
    }

    public String key() {
        return key;
    }

    public String flag() {
        return "--" + key;
    }

    /** Empty if it has none, or if the runtime chooses. */
    public String byDefault() {
        return byDefault;
    }

    public String description() {
        return values instanceof Values.Choice(List<String> names) && !isSwitch()
                ? description + " One of: " + String.join(", ", names) + "."
                : description;
    }

    public String label() {
        return isSwitch() ? "true|false" : isText() ? "TEXT" : values instanceof Values.Choice ? "NAME" : "N";
    }

    /** Whether a value is any text, which {@link Settings} holds encoded. */
    public boolean isText() {
        return values.equals(TEXT);
    }

    public boolean isSwitch() {
        return values.equals(SWITCH);
    }

    /** The one spelling of a value. */
    public String canonical(String text) {
        try {
            return values.canonical(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(flag() + ": " + e.getMessage(), e);
        }
    }
}

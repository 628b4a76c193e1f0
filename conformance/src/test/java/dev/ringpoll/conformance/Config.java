package dev.ringpoll.conformance;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.epoll.BestEpollBackend;
import dev.ringpoll.epoll.EpollBackend;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.HybridBackend;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.UringBackend;
import dev.ringpoll.uring.UringSupport;
import dev.ringpoll.uring.WritePath;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.params.provider.Arguments;

/**
 * The backend settings under test: each backend's defaults, and a sample of the research variants that changes daily.
 * {@code -Pall} selects all of them, and {@code -Dringpoll.configs=epoll,multishot} those that it names.
 */
enum Config {
    EPOLL(() -> EpollBackend.builder().build()),
    EPOLL_BEST(BestEpollBackend::new),
    HYBRID(HybridBackend::new),
    READINESS(BufferPolicy.READINESS, ring -> ring),
    CALLER(BufferPolicy.CALLER, ring -> ring),
    REGISTERED(BufferPolicy.REGISTERED, ring -> ring),
    PROVIDED(BufferPolicy.PROVIDED, ring -> ring),
    MULTISHOT(BufferPolicy.MULTISHOT, ring -> ring),
    ADAPTIVE(BufferPolicy.ADAPTIVE, ring -> ring),
    COOPERATIVE(BufferPolicy.ADAPTIVE, ring -> ring.ring(RingMode.COOPERATIVE)),
    SQPOLL(BufferPolicy.PROVIDED, ring -> ring.ring(RingMode.SQPOLL)),
    AT_ONCE(BufferPolicy.MULTISHOT, ring -> ring.submit(SubmitMode.AT_ONCE)),
    WHEN_IDLE(BufferPolicy.MULTISHOT, ring -> ring.submit(SubmitMode.WHEN_IDLE)),
    RING_WRITES(BufferPolicy.CALLER, ring -> ring.writes(WritePath.RING)),
    ZERO_COPY(BufferPolicy.PROVIDED, ring -> ring.writes(WritePath.ZERO_COPY)),
    FIXED_DESCRIPTORS(BufferPolicy.MULTISHOT, ring -> ring.fixedDescriptors(true)),
    MULTISHOT_ACCEPT(BufferPolicy.ADAPTIVE, ring -> ring.multishotAccept(true));

    static final String PROPERTY = "ringpoll.configs";

    private static final List<Config> DEFAULTS = List.of(EPOLL, EPOLL_BEST, HYBRID, ADAPTIVE);
    private static final int SAMPLED_VARIANTS = 1;
    /** Null where epoll waits. */
    final BufferPolicy policy;

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    private final Function<UnaryOperator<UringBackend.Builder>, Backend> factory;

    Config(Supplier<Backend> epoll) {
        this.policy = null;
        this.factory = _ -> epoll.get();
    }

    Config(BufferPolicy policy, UnaryOperator<UringBackend.Builder> variant) {
        this.policy = policy;
        this.factory = sizes -> sizes.apply(variant.apply(UringBackend.builder().buffers(policy)))
                .build();
    }

    static List<Config> selected() {
        String names = System.getProperty(PROPERTY, "");
        if (names.isBlank()) {
            return Boolean.getBoolean("ringpoll.all") ? List.of(values()) : sample();
        }
        return Arrays.stream(names.split(","))
                .map(name -> valueOf(name.strip().toUpperCase(Locale.ROOT).replace('-', '_')))
                .toList();
    }

    /** Seeded with the day's number, so that a second run on the same day meets the same failure. */
    private static List<Config> sample() {
        long seed = LocalDate.now(ZoneOffset.UTC).toEpochDay();
        List<Config> variants = new ArrayList<>(List.of(values()));
        variants.removeAll(DEFAULTS);
        Collections.shuffle(variants, new SplittableRandom(seed));
        return Stream.concat(DEFAULTS.stream(), variants.stream().limit(SAMPLED_VARIANTS))
                .sorted()
                .toList();
    }

    /** The two epolls, hybrid and the six policies, without the ring's variants. */
    static List<Config> policies() {
        return selected().stream()
                .filter(config -> config.compareTo(ADAPTIVE) <= 0)
                .toList();
    }

    static List<Config> defaults() {
        return selected().stream().filter(DEFAULTS::contains).toList();
    }

    static List<Config> epolls() {
        return selected().stream().filter(config -> !config.needsUring()).toList();
    }

    /** Those that group the writes of a busy pass by default. */
    static List<Config> grouping() {
        return defaults().stream().filter(config -> config != EPOLL).toList();
    }

    /** Those whose ring is deferred. */
    static List<Config> rescuing() {
        return selected().stream()
                .filter(config -> config.backend(ring -> ring) instanceof UringBackend uring
                        && uring.ringMode() == RingMode.DEFERRED)
                .toList();
    }

    /** With zero-copy writes, the pool buffers of bytes that were accepted are the socket's send queue. */
    static List<Config> copyingWrites() {
        return selected().stream().filter(config -> config != ZERO_COPY).toList();
    }

    static List<Arguments> withCallers() {
        List<Arguments> all = new ArrayList<>();
        for (Config config : selected()) {
            all.add(Arguments.of(config, Caller.RUNTIME_THREAD));
            all.add(Arguments.of(config, Caller.PLATFORM_THREAD));
            if (DEFAULTS.contains(config) || config == CALLER) {
                all.add(Arguments.of(config, Caller.FOREIGN_VIRTUAL_THREAD));
            }
        }
        return all;
    }

    /** Skips the test on a developer's machine that has no io_uring. With CI=true it runs, and so fails. */
    static void requireUring() {
        assumeTrue(uringExpected(), "the kernel refuses io_uring here");
    }

    /** Where multishot receives are not safe, the policies that would make them only poll. */
    static void assumeMultishotReceives() {
        requireUring();
        UringSupport.whyNoMultishotReceive().ifPresent(Assumptions::abort);
    }

    static boolean uringExpected() {
        return isCi() || Libc.uringAllowed();
    }

    static boolean isCi() {
        return Boolean.parseBoolean(System.getenv("CI"));
    }

    boolean isUring() {
        return policy != null;
    }

    boolean needsUring() {
        return isUring() || this == HYBRID;
    }

    /** Skips the test where {@link #requireUring} would, if this needs io_uring. */
    void assumeAvailable() {
        if (needsUring()) {
            requireUring();
        }
    }

    boolean usesBufferRing() {
        return policy == BufferPolicy.PROVIDED
                || (policy == BufferPolicy.MULTISHOT
                        && UringSupport.whyNoMultishotReceive().isEmpty());
    }

    IoRuntime.Builder builder() {
        return builder(ring -> ring);
    }

    /** On epoll, which has no sizes, {@code sizes} is ignored. */
    IoRuntime.Builder builder(UnaryOperator<UringBackend.Builder> sizes) {
        assumeAvailable();
        return IoRuntime.builder().backend(backend(sizes));
    }

    Backend backend(UnaryOperator<UringBackend.Builder> sizes) {
        return factory.apply(sizes);
    }

    RuntimeFixture start(int processors) throws IOException {
        return new RuntimeFixture(builder().processors(processors));
    }

    RuntimeFixture start(int processors, UnaryOperator<UringBackend.Builder> sizes) throws IOException {
        return new RuntimeFixture(builder(sizes).processors(processors));
    }

    RuntimeFixture startTiny(int processors) throws IOException {
        return start(processors, Config::tiny);
    }

    static UringBackend.Builder tiny(UringBackend.Builder ring) {
        return ring.sqEntries(8).cqEntries(16).poolBuffers(8);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

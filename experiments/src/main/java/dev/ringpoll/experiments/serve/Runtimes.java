package dev.ringpoll.experiments.serve;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.epoll.EpollBackend;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.HybridBackend;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.UringBackend;
import dev.ringpoll.uring.WritePath;
import java.io.IOException;
import java.time.Duration;

/** Turns settings into a running ringpoll runtime. */
final class Runtimes {
    private Runtimes() {}

    static IoRuntime start(Settings settings) throws IOException {
        var runtime = IoRuntime.builder().processors(settings.number(Setting.PROCESSORS));
        settings.given(Setting.HANDOFF).map(Boolean::valueOf).ifPresent(runtime::handoff);
        runtime.writeBehind(settings.isOn(Setting.WRITE_BEHIND));
        runtime.batchWindow(Duration.ofNanos(1000L * settings.number(Setting.BATCH_WINDOW_US)));
        switch (settings.text(Setting.BACKEND)) {
            case "epoll" -> runtime.backend(epoll(settings));
            case "hybrid" -> runtime.backend(hybrid(settings));
            case "uring" -> runtime.backend(uring(settings));
            default -> runtime.backend(settings.text(Setting.BACKEND));
        }
        return runtime.start();
    }

    private static Backend epoll(Settings settings) {
        var epoll = EpollBackend.builder();
        settings.given(Setting.EPOLL_PER_PROCESSOR).map(Boolean::valueOf).ifPresent(epoll::perProcessor);
        settings.given(Setting.SKIP_EMPTY_READ).map(Boolean::valueOf).ifPresent(epoll::skipEmptyRead);
        settings.given(Setting.GROUP_WRITES).map(Boolean::valueOf).ifPresent(epoll::groupWrites);
        return epoll.build();
    }

    private static Backend hybrid(Settings settings) {
        var hybrid = HybridBackend.builder();
        settings.given(Setting.RING_WRITES).map(Boolean::valueOf).ifPresent(hybrid::ringWrites);
        settings.given(Setting.RING_READS).map(Boolean::valueOf).ifPresent(hybrid::ringReads);
        settings.given(Setting.RING_FILES).map(Boolean::valueOf).ifPresent(hybrid::ringFiles);
        settings.given(Setting.GROUP_WRITES).map(Boolean::valueOf).ifPresent(hybrid::groupWrites);
        return hybrid.build();
    }

    static Backend uring(Settings settings) {
        var uring = UringBackend.builder();
        settings.choice(Setting.BUFFERS, BufferPolicy.class).ifPresent(uring::buffers);
        settings.given(Setting.SQ_ENTRIES).map(Integer::valueOf).ifPresent(uring::sqEntries);
        settings.given(Setting.CQ_ENTRIES).map(Integer::valueOf).ifPresent(uring::cqEntries);
        settings.given(Setting.POOL_BUFFERS).map(Integer::valueOf).ifPresent(uring::poolBuffers);
        settings.given(Setting.BUFFER_BYTES).map(Integer::valueOf).ifPresent(uring::bufferBytes);
        settings.choice(Setting.RING, RingMode.class).ifPresent(uring::ring);
        settings.choice(Setting.SUBMIT, SubmitMode.class).ifPresent(uring::submit);
        settings.choice(Setting.WRITES, WritePath.class).ifPresent(uring::writes);
        settings.given(Setting.FIXED_DESCRIPTORS).map(Boolean::valueOf).ifPresent(uring::fixedDescriptors);
        settings.given(Setting.MULTISHOT_ACCEPT).map(Boolean::valueOf).ifPresent(uring::multishotAccept);
        UringBackend backend = uring.build();
        if (settings.is(Setting.RING, "deferred") && backend.ringMode() != RingMode.DEFERRED) {
            throw new IllegalArgumentException("--ring deferred cannot go with a setting whose operations cannot be"
                    + " abandoned in a rescue: caller, registered or provided buffers, zero-copy, fixed descriptors or"
                    + " multishot accept; use --ring cooperative");
        }
        return backend;
    }
}

package dev.ringpoll.experiments.serve;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.epoll.EpollBackend;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.UringBackend;
import dev.ringpoll.uring.WritePath;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadFactory;

/** Turns settings into a running scheduler: ringpoll's or the JDK's. */
public final class Runtimes {
    private Runtimes() {}

    public static IoRuntime start(Settings settings) throws IOException {
        var runtime = IoRuntime.builder().processors(settings.number(Setting.PROCESSORS, 1));
        settings.isOn(Setting.HANDOFF).ifPresent(runtime::handoff);
        switch (ServerRules.backend(settings)) {
            case "epoll" -> runtime.backend(epoll(settings));
            case "uring" -> runtime.backend(uring(settings));
            default -> runtime.backend(ServerRules.backend(settings));
        }
        return runtime.start();
    }

    /** The JDK reads its parallelism once, so this must come before the JVM's first virtual thread. */
    public static ThreadFactory jdkThreads(Settings settings) {
        if (ServerRules.backend(settings).equals("threads")) {
            return Thread.ofPlatform().daemon().factory();
        }
        System.setProperty("jdk.virtualThreadScheduler.parallelism", settings.text(Setting.PROCESSORS, "1"));
        return Thread.ofVirtual().factory();
    }

    /** Every counter as {@code count_NAME}, and each processor's share of the work. */
    public static Map<String, Long> counters(IoRuntime io) {
        var stats = io.stats();
        Map<String, Long> counters = new HashMap<>();
        stats.asMap().forEach((name, value) -> counters.put("count_" + name, value));
        for (int processor = 0; processor < io.processors(); processor++) {
            counters.put("threads_run_on_" + processor, stats.get(Counter.THREADS_RUN, processor));
        }
        return counters;
    }

    private static Backend epoll(Settings settings) {
        var epoll = EpollBackend.builder();
        settings.isOn(Setting.EPOLL_PER_PROCESSOR).ifPresent(epoll::perProcessor);
        settings.isOn(Setting.SKIP_EMPTY_READ).ifPresent(epoll::skipEmptyRead);
        return epoll.build();
    }

    private static Backend uring(Settings settings) {
        var uring = UringBackend.builder();
        settings.choice(Setting.BUFFERS, BufferPolicy.class).ifPresent(uring::buffers);
        settings.number(Setting.SQ_ENTRIES).ifPresent(uring::sqEntries);
        settings.number(Setting.CQ_ENTRIES).ifPresent(uring::cqEntries);
        settings.number(Setting.POOL_BUFFERS).ifPresent(uring::poolBuffers);
        settings.number(Setting.BUFFER_BYTES).ifPresent(uring::bufferBytes);
        settings.choice(Setting.RING, RingMode.class).ifPresent(uring::ring);
        settings.choice(Setting.SUBMIT, SubmitMode.class).ifPresent(uring::submit);
        settings.choice(Setting.WRITES, WritePath.class).ifPresent(uring::writes);
        settings.isOn(Setting.FIXED_DESCRIPTORS).ifPresent(uring::fixedDescriptors);
        settings.isOn(Setting.MULTISHOT_ACCEPT).ifPresent(uring::multishotAccept);
        return uring.build();
    }
}

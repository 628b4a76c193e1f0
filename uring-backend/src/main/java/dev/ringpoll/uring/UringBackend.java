package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.RLIMIT_MEMLOCK;

import dev.ringpoll.Statistic;
import dev.ringpoll.jdk.Preloader;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.uring.driver.KernelFeatures;
import dev.ringpoll.uring.driver.UringDriver;
import dev.ringpoll.uring.ring.Settings;
import dev.ringpoll.uring.ring.Sizing;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/** An io_uring ring for each processor, in which operations wait. It needs Linux 6.1. The defaults need no tuning; the settings are for experiments. */
public final class UringBackend implements Backend {
    private static final int MAX_SQ_ENTRIES = 32_768;
    private static final int MAX_CQ_ENTRIES = 65_536;
    private static final int MAX_POOL_BUFFERS = 32_768;
    private static final int MIN_BUFFER_BYTES = 64;
    private static final int MAX_BUFFER_BYTES = 1 << 20;

    private final Settings settings;

    /** The defaults. */
    public UringBackend() {
        this(new Builder());
    }

    private UringBackend(Builder builder) {
        settings = new Settings(
                builder.buffers,
                builder.ring,
                builder.submit,
                builder.writes,
                builder.fixedDescriptors,
                builder.multishotAccept,
                builder.sqEntries,
                builder.cqEntries,
                builder.poolBuffers,
                builder.bufferBytes);
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The kind of ring that these settings lead to. */
    public RingMode ringMode() {
        return settings.ring();
    }

    /** The sizes that each ring can grow to in a runtime with this many processors, under this process's limits. */
    public RingSizes sizes(int processors) {
        return sizes(settings, processors);
    }

    @Override
    public String name() {
        return "uring";
    }

    @Override
    public int preference() {
        return 5;
    }

    @Override
    public List<Statistic> counters() {
        return List.of(UringCounter.values());
    }

    @Override
    public Driver open(Processors processors) throws IOException {
        Preloader.loadClassesUsedBy(UringDriver.class);
        Settings usable = KernelFeatures.require().hasSafeMultishotReceive() ? settings : settings.withoutReadAhead();
        return new UringDriver(processors, usable, sizes(usable, processors.size()));
    }

    private static RingSizes sizes(Settings given, int processors) {
        return Sizing.resolve(given, processors, Syscalls.softLimit(RLIMIT_MEMLOCK), Memory.PAGE_BYTES);
    }

    /** The backend's settings. Sizes are for each ring, and are refused, never rounded, if the kernel cannot take them. */
    public static final class Builder {
        private BufferPolicy buffers = BufferPolicy.ADAPTIVE;
        private RingMode ring = RingMode.DEFERRED;
        private SubmitMode submit = SubmitMode.PER_PASS;
        private WritePath writes = WritePath.ADAPTIVE;
        private boolean fixedDescriptors;
        private boolean multishotAccept;
        private int sqEntries = Settings.UNSET;
        private int cqEntries = Settings.UNSET;
        private int poolBuffers = Settings.UNSET;
        private int bufferBytes = Settings.UNSET;

        private Builder() {}

        public Builder buffers(BufferPolicy policy) {
            buffers = Objects.requireNonNull(policy);
            return this;
        }

        public Builder ring(RingMode mode) {
            ring = Objects.requireNonNull(mode);
            return this;
        }

        public Builder submit(SubmitMode mode) {
            submit = Objects.requireNonNull(mode);
            return this;
        }

        public Builder writes(WritePath path) {
            writes = Objects.requireNonNull(path);
            return this;
        }

        /** Registers each socket with the rings that use it, which saves a reference count on every operation. */
        public Builder fixedDescriptors(boolean enabled) {
            fixedDescriptors = enabled;
            return this;
        }

        /** Keeps an accept armed in the ring, which takes connections before they are asked for. */
        public Builder multishotAccept(boolean enabled) {
            multishotAccept = enabled;
            return this;
        }

        /** The most operations in one batch. It does not limit the operations in flight. */
        public Builder sqEntries(int entries) {
            sqEntries = requirePowerOfTwo("submission entries", entries, 1, MAX_SQ_ENTRIES);
            return this;
        }

        /** The completions that can wait without taking the kernel's slower overflow list. */
        public Builder cqEntries(int entries) {
            cqEntries = requirePowerOfTwo("completion entries", entries, 1, MAX_CQ_ENTRIES);
            return this;
        }

        /** The most receive buffers. If this or their size is set, registered ones are all pinned at the start. */
        public Builder poolBuffers(int count) {
            poolBuffers = requirePowerOfTwo("pool buffers", count, 1, MAX_POOL_BUFFERS);
            return this;
        }

        /** The size of every receive buffer. Without it, small messages get small buffers. */
        public Builder bufferBytes(int bytes) {
            bufferBytes = requirePowerOfTwo("buffer bytes", bytes, MIN_BUFFER_BYTES, MAX_BUFFER_BYTES);
            return this;
        }

        public UringBackend build() {
            if (cqEntries != Settings.UNSET && cqEntries < sqEntries) {
                throw new IllegalArgumentException("the completion queue cannot be smaller than the submission queue:"
                        + " completion entries must be from " + sqEntries + " to " + MAX_CQ_ENTRIES + ", not "
                        + cqEntries);
            }
            return new UringBackend(this);
        }

        private static int requirePowerOfTwo(String name, int value, int min, int max) {
            if (value < min || value > max || Integer.bitCount(value) != 1) {
                throw new IllegalArgumentException(
                        name + " must be a power of two from " + min + " to " + max + ", not " + value);
            }
            return value;
        }
    }
}

package dev.ringpoll.uring.driver;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Statistic;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.policy.ProvidedBuffers;
import dev.ringpoll.uring.policy.ReadAhead;
import dev.ringpoll.uring.policy.UringEndpoint;
import dev.ringpoll.uring.ring.FileOperation;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.RingPoller;
import dev.ringpoll.uring.ring.Rings;
import dev.ringpoll.uring.ring.Settings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets up a runtime's rings, and gives each descriptor the reader and writer that the settings call for. */
public final class UringDriver implements Driver {
    private final Settings settings;
    private final List<RingPoller> pollers = new ArrayList<>();
    private final Rings rings;
    private final Rings fileRings;
    private final ReadAhead.Bound readAheadBound;
    private final int drainFd;
    private volatile boolean closed;

    public UringDriver(Processors processors, Settings settings, RingSizes sizes) throws BackendUnavailableException {
        this.settings = settings;

        drainFd = ProvidedBuffers.openDrain();
        try {
            for (int i = 0; i < processors.size(); i++) {
                pollers.add(new RingOpener(processors.get(i), settings, sizes, drainFd).open());
            }
        } catch (BackendUnavailableException | RuntimeException | Error e) {
            close();
            throw e;
        }
        rings = new Rings(
                processors, pollers.stream().map(poller -> poller.ring).toList());
        fileRings =
                new Rings(processors, pollers.stream().map(RingPoller::fileRing).toList());
        readAheadBound = ReadAhead.Bound.of(sizes);
    }

    @Override
    public Poller poller(int processor) {
        return pollers.get(processor);
    }

    @Override
    public Endpoint attach(Descriptor descriptor) {
        return new UringEndpoint(descriptor, rings, settings, readAheadBound);
    }

    @Override
    public long transfer(Descriptor file, FileCall call, long address, int length, long position) {
        // A ring passes such a write to a worker thread on most file systems, at several times the cost of the call.
        // The rare write that blocks is uninterruptible, and only a ring that can be rescued keeps working meanwhile.
        boolean write = call == FileCall.WRITE || call == FileCall.WRITEV;
        if (write && file.writesToPageCache() && settings.ring() == RingMode.DEFERRED) {
            return file.blockingTransfer(call, address, length, position);
        }
        return new FileOperation(file, call, address, length, position).run(fileRings);
    }

    @Override
    public @Nullable Buffer borrowForDirectIo(int bytes) {
        Ring ring = settings.buffers() == BufferPolicy.REGISTERED ? fileRings.enter() : null;
        if (ring == null) {
            return null;
        }
        try {
            return ring.buffers.acquireRegistered(bytes);
        } finally {
            ring.processor.exit();
        }
    }

    @Override
    public boolean parksForFiles() {
        return true;
    }

    @Override
    public long gauge(Statistic gauge) {
        return closed && gauge == UringCounter.RING_BYTES
                ? 0
                : pollers.stream().mapToLong(poller -> poller.gauge(gauge)).sum();
    }

    @Override
    public void close() {
        closed = true;
        pollers.forEach(RingPoller::close);
        Syscalls.close(drainFd);
    }
}

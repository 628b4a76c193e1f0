package dev.ringpoll.uring;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Statistic;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Sets up a runtime's rings, and gives each descriptor the reader and writer that the settings call for. */
final class UringDriver implements Driver {
    private final Settings settings;
    private final List<Ring> all = new ArrayList<>();
    private final Rings rings;
    private final ReadAhead.Bound readAheadBound;
    private volatile boolean closed;

    UringDriver(Processors processors, Settings settings, RingSizes sizes) throws BackendUnavailableException {
        this.settings = settings;
        KernelFeatures kernel = KernelFeatures.require();
        // Loading an event class takes the flight recorder's locks, which a carrier must not wait for later.
        new OverflowEvent().end();
        try {
            for (int i = 0; i < processors.size(); i++) {
                all.add(openRing(processors.get(i), sizes));
            }
        } catch (BackendUnavailableException | RuntimeException | Error e) {
            close();
            throw e;
        }
        rings = new Rings(processors, all);
        readAheadBound = ReadAhead.Bound.of(sizes, kernel.hasSafeMultishotReceive());
    }

    @Override
    public Poller poller(int processor) {
        return all.get(processor);
    }

    @Override
    public Endpoint attach(Descriptor descriptor) {
        return new UringEndpoint(descriptor, rings, settings, readAheadBound);
    }

    @Override
    public long transfer(Descriptor file, FileCall call, long address, int length, long position) {
        return new FileOperation(file, call, address, length, position).run(rings);
    }

    @Override
    public boolean parksForFiles() {
        return true;
    }

    @Override
    public long gauge(Statistic gauge) {
        return closed && gauge == UringCounter.RING_BYTES
                ? 0
                : all.stream().mapToLong(ring -> ring.gauge(gauge)).sum();
    }

    @Override
    public void close() {
        closed = true;
        all.forEach(Ring::close);
    }

    private Ring openRing(Processor processor, RingSizes sizes) throws BackendUnavailableException {
        Queues queues = new Queues(sizes.sqEntries(), sizes.cqEntries(), settings.ring());
        List<ReceiveBuffers> pools = new ArrayList<>();
        SendBatch sends = null;
        try {
            pools.add(
                    switch (settings.buffers()) {
                        case READINESS, CALLER -> new StagingBuffers(sizes);
                        case REGISTERED -> new RegisteredBuffers(queues, sizes);
                        case PROVIDED, MULTISHOT, ADAPTIVE -> new ProvidedBuffers(queues, sizes);
                    });
            if (settings.hasSmallBuffers()) {
                pools.add(ProvidedBuffers.small(queues, sizes));
            }
            sends = new SendBatch();
            FixedDescriptors fixed = settings.fixedDescriptors() ? new FixedDescriptors(queues) : null;
            return new Ring(processor, settings, queues, new EventFd(), pools, sends, fixed);
        } catch (IOException e) {
            pools.forEach(pool -> pool.close(queues));
            if (sends != null) {
                sends.free();
            }
            queues.close();
            throw new BackendUnavailableException(String.valueOf(e.getMessage()));
        }
    }
}

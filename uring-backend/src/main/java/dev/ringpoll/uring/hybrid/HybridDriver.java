package dev.ringpoll.uring.hybrid;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Statistic;
import dev.ringpoll.epoll.poller.EpollDriver;
import dev.ringpoll.epoll.poller.EpollOptions;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.files.FileRings;
import dev.ringpoll.uring.kernel.RingRequirements;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The epoll backend's driver, with a {@link RingBatcher} for each processor's groups and {@link FileRings} for files. */
public final class HybridDriver implements Driver {
    private final List<RingBatcher> batchers = new ArrayList<>();
    private final EpollDriver epoll;
    /** Null if every file call is a blocking one. Set only by the constructor. */
    private @Nullable FileRings files;

    private volatile boolean closed;

    public HybridDriver(Processors processors, EpollOptions options, boolean ringFiles)
            throws BackendUnavailableException {
        try {
            RingRequirements.check();
            while ((options.batchWrites() || options.batchReads()) && batchers.size() < processors.size()) {
                batchers.add(new RingBatcher(processors));
            }
            files = ringFiles ? new FileRings(processors) : null;
            epoll = new EpollDriver(processors, options, batchers);
        } catch (IOException e) {
            closeRings();
            throw new BackendUnavailableException(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            closeRings();
            throw e;
        }
    }

    @Override
    public Poller poller(int processor) {
        return epoll.poller(processor);
    }

    @Override
    public Endpoint attach(Descriptor descriptor) throws IOException {
        return epoll.attach(descriptor);
    }

    @Override
    public long transfer(Descriptor file, FileCall call, long address, int length, long position) {
        return files != null
                ? files.transfer(file, call, address, length, position)
                : file.blockingTransfer(call, address, length, position);
    }

    @Override
    public boolean parksForFiles() {
        return files != null;
    }

    @Override
    public long gauge(Statistic gauge) {
        if (closed || gauge != UringCounter.RING_BYTES) {
            return 0;
        }
        return batchers.stream().mapToLong(RingBatcher::mappedBytes).sum() + (files == null ? 0 : files.mappedBytes());
    }

    @Override
    public void close() {
        closed = true;
        epoll.close();
        closeRings();
    }

    private void closeRings() {
        batchers.forEach(RingBatcher::close);
        if (files != null) {
            files.close();
        }
    }
}

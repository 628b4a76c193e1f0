package dev.ringpoll.uring.hybrid;

import dev.ringpoll.Statistic;
import dev.ringpoll.epoll.poller.EpollDriver;
import dev.ringpoll.epoll.poller.EpollOptions;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.thread.OwnThread;
import dev.ringpoll.uring.HybridBackend;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.UringAbi;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The hybrid backend's sockets on one processor, where the kernel takes a random part of each batch, as if it were
 * short of memory.
 */
public final class ShortSubmitBackend implements Backend, AutoCloseable {
    private final SplittableRandom random = new SplittableRandom(1);
    private RingBatcher batcher;
    private volatile boolean submittedPart;

    @Override
    public String name() {
        return "short-submit";
    }

    @Override
    public int preference() {
        return 0;
    }

    @Override
    public List<Statistic> counters() {
        return new HybridBackend().counters();
    }

    @Override
    public Driver open(Processors processors) throws IOException {
        batcher = OwnThread.call(() -> new RingBatcher(processors) {
            @Override
            void submit(Queues queues) {
                int offered = queues.unsubmitted();
                long taken =
                        Syscalls.call(UringAbi.SYS_io_uring_enter, queues.fd, random.nextInt(offered + 1), 0, 0, 0, 0);
                if (taken > 0 && taken < offered) {
                    submittedPart = true;
                }
            }
        });
        return new EpollDriver(processors, new EpollOptions(true, true, true, true, true), List.of(batcher));
    }

    public boolean hasSubmittedPartOfABatch() {
        return submittedPart;
    }

    @Override
    public void close() {
        batcher.close();
    }
}

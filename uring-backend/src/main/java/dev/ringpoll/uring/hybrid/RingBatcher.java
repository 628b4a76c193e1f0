package dev.ringpoll.uring.hybrid;

import static dev.ringpoll.linux.Abi.MSG_DONTWAIT;
import static dev.ringpoll.linux.Abi.MSG_NOSIGNAL;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_RECV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_SEND;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Counter;
import dev.ringpoll.epoll.poller.Batcher;
import dev.ringpoll.epoll.poller.Transfer;
import dev.ringpoll.jdk.FullHeap;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.spi.Span;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.CompletionQueue;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.SetupErrors;
import dev.ringpoll.uring.kernel.Sqe;

/**
 * Makes a group's sends or receives with one {@code io_uring_enter} for each {@link #ENTRIES}. None may wait, so the
 * kernel ends each before that call returns. Between calls the ring holds nothing: there is no buffer to own and
 * nothing to cancel, and any carrier can enter it.
 */
class RingBatcher implements Batcher, AutoCloseable {
    /**
     * A larger batch would save no more of the system call's price, and would take more than two pages of locked
     * memory.
     */
    private static final int ENTRIES = 64;

    /** The kernel cannot be given a heap array, which may move. Only the pages that batches reach take memory. */
    private static final int STAGING_BYTES = 256 << 10;

    private final Processors processors;
    private final Queues queues;
    private final long staging;
    private final CompletionQueue.Consumer completions = this::complete;

    /** The group that is being made. A transfer's {@code user_data} is its index here. */
    private Transfer[] group = {};

    private int unfinished;

    RingBatcher(Processors processors) throws BackendUnavailableException {
        this.processors = processors;
        queues = new Queues(ENTRIES, ENTRIES, RingMode.COOPERATIVE);
        staging = Memory.map(STAGING_BYTES);
        if (staging < 0) {
            queues.close();
            SetupErrors.check("mmap of a staging area", staging);
        }
    }

    @Override
    public void send(Processor held, Transfer[] writes, int count) {
        held.count(UringCounter.RING_SENDS, transfer(held, IORING_OP_SEND, MSG_NOSIGNAL, writes, count));
    }

    @Override
    public void receive(Processor held, Transfer[] reads, int count) {
        held.count(UringCounter.BATCHED_READS, transfer(held, IORING_OP_RECV, 0, reads, count));
    }

    /** Returns how many of them the kernel took. */
    private int transfer(Processor held, int opcode, int flags, Transfer[] transfers, int count) {
        group = transfers;
        int first = 0;
        while (first < count) {
            try {
                queue(opcode, flags | MSG_DONTWAIT, first, count);
                queues.publish();
                submit(queues);
            } catch (OutOfMemoryError _) {
                // What the kernel has not taken is withdrawn below.
            }
            int submitted = finishBatch();
            if (submitted == 0) {
                // The kernel is short of memory, or a seccomp filter has come since the start.
                break;
            }
            first += submitted;
            held.count(Counter.POLLS, 1);
            held.count(UringCounter.SUBMIT_BATCHES, 1);
            held.count(UringCounter.SUBMISSIONS, submitted);
        }
        return first;
    }

    /** The kernel may take only the first few entries, or none. Tests override this to make it do so. */
    void submit(Queues published) {
        published.enter(0, 0);
    }

    long mappedBytes() {
        return queues.mappedBytes() + STAGING_BYTES;
    }

    @Override
    public void close() {
        queues.close();
        Memory.unmap(staging, STAGING_BYTES);
    }

    /** Queues as many of the transfers from {@code first} on as fit. */
    private void queue(int opcode, int flags, int first, int count) {
        int stagedBytes = 0;
        for (int i = first; i < Math.min(count, first + ENTRIES); i++) {
            Span bytes = group[i].span();
            int length = bytes.remaining();
            long address = bytes.isStable() ? bytes.address() : staging + stagedBytes;
            if (!bytes.isStable()) {
                stagedBytes += length;
                if (stagedBytes > STAGING_BYTES) {
                    return;
                }
                bytes.copyTo(address, length, processors);
            }
            Sqe sqe = queues.nextEntry();
            sqe.fill(opcode, 0, group[i].fd(), address, length, flags);
            sqe.setUserData(i);
            queues.commit();
            unfinished++;
        }
    }

    /** Leaves the ring empty, and returns how many transfers the kernel took. */
    private int finishBatch() {
        int submitted = -1;
        while (true) {
            try {
                if (submitted < 0) {
                    int untaken = queues.unsubmitted();
                    queues.withdrawUnsubmitted();
                    unfinished -= untaken;
                    submitted = unfinished;
                }
                queues.completions.reap(completions);
                if (unfinished == 0) {
                    return submitted;
                }
                assert false : "the kernel kept a transfer that may not wait";
                queues.enter(Poller.FOREVER, 0);
            } catch (OutOfMemoryError _) {
                FullHeap.pause();
            }
        }
    }

    private void complete(long index, int result, int flags) {
        unfinished--;
        if (!Results.wasNotTried(result)) {
            group[(int) index].setOutcome(result);
        }
    }
}

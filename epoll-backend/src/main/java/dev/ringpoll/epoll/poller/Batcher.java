package dev.ringpoll.epoll.poller;

import dev.ringpoll.spi.Processor;

/**
 * Makes a group's transfers with fewer system calls than one each. None of them waits, and the kernel holds nothing of them
 * when a method returns. One that gets no outcome is left to a plain system call. Only the holder of its processor calls it.
 */
public interface Batcher {
    void send(Processor held, Transfer[] writes, int count);

    /** Their spans are native memory. */
    void receive(Processor held, Transfer[] reads, int count);
}

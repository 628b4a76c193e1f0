package dev.ringpoll.epoll.poller;

import dev.ringpoll.Counter;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processor;
import java.lang.foreign.MemorySegment;

/** A processor's use of an epoll instance of its own. */
class EpollPoller implements Poller {
    final WriteGroup group;
    final EpollInstance instance;

    private final Processor processor;
    private final MemorySegment scratch = EpollInstance.newScratch();
    /** How many the last poll brought. */
    private int events;

    EpollPoller(EpollInstance instance, Processor processor, WriteGroup group) {
        this.group = group;
        this.instance = instance;
        this.processor = processor;
    }

    @Override
    public final void poll(long timeoutNanos) {
        if (group.isEmpty()) {
            takeEvents(timeoutNanos);
            return;
        }
        try {
            group.send();
            takeEvents(0);
        } finally {
            group.wakeWriters();
        }
    }

    @Override
    public final boolean hasMoreEvents() {
        return events >= instance.eventsPerCall();
    }

    @Override
    public void wake() {
        instance.wake();
    }

    void takeEvents(long timeoutNanos) {
        processor.count(Counter.POLLS, 1);
        events = instance.poll(scratch, timeoutNanos);
        processor.count(Counter.EVENTS, events);
    }
}

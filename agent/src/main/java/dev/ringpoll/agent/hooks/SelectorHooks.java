package dev.ringpoll.agent.hooks;

import static dev.ringpoll.agent.hooks.JdkPatches.NOT_HANDLED;

import dev.ringpoll.agent.rewrite.Hook;
import dev.ringpoll.descriptor.Borrowed;
import dev.ringpoll.descriptor.Handles;
import dev.ringpoll.linux.DescriptorTable;
import dev.ringpoll.scheduler.DefaultScheduler;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * Puts an {@link EdgeSelector} under a selector for as long as the runtime's threads select on it. Under another thread
 * it would cost a wake-up across threads, so that gets the JDK's. Each selector is known by its epoll descriptor.
 *
 * <p>The JDK holds the selector's monitor around every hook but {@link #wakeUp}. Those that return false leave the work
 * to the JDK.
 */
public final class SelectorHooks {
    private final DefaultScheduler scheduler;
    private final Handles handles;
    private final DescriptorTable<EdgeSelector> selectors = new DescriptorTable<>();

    public SelectorHooks(DefaultScheduler scheduler, Handles handles) {
        this.scheduler = scheduler;
        this.handles = handles;
    }

    /** @param registered the JDK's record of what the epoll instance may hold. Only an empty one is taken over. */
    @Hook
    public void beforeSelect(int epollFd, int eventFd, long eventsAddress, int capacity, Map<?, ?> registered)
            throws IOException {
        EdgeSelector selector = selectors.get(epollFd);
        boolean ours = scheduler.runsCurrentThread();
        if (selector == null && ours && registered.isEmpty()) {
            Optional<Borrowed> epoll = Borrowed.of(handles, epollFd, this);
            if (epoll.isPresent()) {
                selectors.put(
                        epollFd,
                        new EdgeSelector(epoll.get(), eventFd, new EpollArray(epollFd, eventsAddress, capacity)));
            }
        } else if (selector != null && !(ours && selector.isOpen())) {
            selectors.put(epollFd, null);
            selector.handBack();
        }
    }

    /** Returns how many events are in the selector's array. */
    @Hook
    public int select(int epollFd, boolean waits) throws IOException {
        return timedSelect(epollFd, waits ? EdgeSelector.FOREVER : 0);
    }

    @Hook
    public int timedSelect(int epollFd, long timeoutNanos) throws IOException {
        EdgeSelector selector = selectors.get(epollFd);
        return selector == null ? NOT_HANDLED : selector.select(timeoutNanos);
    }

    /** Stands for {@code epoll_ctl}. The events tell all: the JDK gives none with a deletion. */
    @Hook
    public boolean changeInterest(int epollFd, int operation, int fd, int events) {
        EdgeSelector selector = selectors.get(epollFd);
        if (selector != null) {
            selector.setInterest(fd, events);
        }
        return selector != null;
    }

    @Hook
    public void deregister(int fd, int epollFd) {
        EdgeSelector selector = selectors.get(epollFd);
        if (selector != null) {
            selector.remove(fd);
        }
    }

    @Hook
    public boolean wakeUp(int epollFd) {
        EdgeSelector selector = selectors.get(epollFd);
        return selector != null && selector.wakeUp();
    }

    @Hook
    public boolean takeWakeUp(int epollFd) {
        EdgeSelector selector = selectors.get(epollFd);
        return selector != null && selector.takeWakeUp();
    }

    @Hook
    public void closeSelector(int epollFd) {
        EdgeSelector selector = selectors.get(epollFd);
        if (selector != null) {
            selectors.put(epollFd, null);
            selector.close();
        }
    }
}

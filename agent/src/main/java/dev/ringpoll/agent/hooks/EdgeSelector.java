package dev.ringpoll.agent.hooks;

import static dev.ringpoll.linux.Abi.EPOLLERR;
import static dev.ringpoll.linux.Abi.EPOLLET;
import static dev.ringpoll.linux.Abi.EPOLLHUP;
import static dev.ringpoll.linux.Abi.EPOLLIN;
import static dev.ringpoll.linux.Abi.EPOLL_CTL_ADD;
import static dev.ringpoll.linux.Abi.EPOLL_CTL_DEL;
import static dev.ringpoll.linux.Abi.EPOLL_CTL_MOD;

import dev.ringpoll.descriptor.Borrowed;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What a level-triggered epoll instance would report, with no {@code epoll_ctl} for a change of interest and no eventfd
 * for a wake-up.
 *
 * <p>A channel is registered once, edge-triggered, in the selector's own instance, and the runtime's poller watches
 * that instance. A channel that was not ready when the kernel was last asked makes an edge when it becomes ready. Any other is a
 * <i>candidate</i>: one that was reported last time, or whose interest has changed. One {@code ppoll} asks about all of those.
 * So nothing is reported from memory, and it does not matter who reads or writes a channel, or how.
 *
 * <p>Only the selecting thread uses it, apart from {@link #wakeUp}.
 */
final class EdgeSelector {
    static final long FOREVER = -1;

    private final Borrowed epoll;
    private final int eventFd;
    private final EpollArray array;
    private final WakeUp wakeUp = new WakeUp();
    private final Map<Integer, Key> keys = new HashMap<>();
    private final ArrayDeque<Key> candidates = new ArrayDeque<>();

    /** Whether the instance had no more events when it was last asked, so that its next one wakes the selecting thread. */
    private boolean drained;

    private static final class Key {
        final int fd;
        int interest;

        /** Every event that has ever been of interest. */
        int registered;

        /** The kernel's answer during the present select. */
        int ready;

        boolean candidate;

        Key(int fd) {
            this.fd = fd;
        }

        int reportable() {
            return interest == 0 ? 0 : ready & (interest | EPOLLERR | EPOLLHUP);
        }
    }

    EdgeSelector(Borrowed epoll, int eventFd, EpollArray array) {
        this.epoll = epoll;
        this.eventFd = eventFd;
        this.array = array;
    }

    /** False once the runtime has failed. */
    boolean isOpen() {
        return epoll.isOpen();
    }

    /** Like the JDK, it ignores a registration that the kernel refuses. */
    void setInterest(int fd, int interest) {
        Key key = interest == 0 ? keys.get(fd) : keys.computeIfAbsent(fd, Key::new);
        if (key == null) {
            return;
        }
        key.interest = interest;
        int wanted = key.registered | interest;
        if (wanted != key.registered) {
            // The kernel makes an event of whatever is ready already.
            drained = false;
            if (array.control(key.registered == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, fd, wanted | EPOLLET)) {
                key.registered = wanted;
            }
        } else if (interest != 0) {
            nominate(key);
        }
    }

    void remove(int fd) {
        Key key = keys.remove(fd);
        if (key != null) {
            key.interest = 0;
            array.control(EPOLL_CTL_DEL, fd, 0);
        }
    }

    /** Leaves the events in the array, and returns how many they are. An interrupt ends the wait. */
    int select(long timeoutNanos) throws IOException {
        if (timeoutNanos != 0) {
            // A busy loop may never have to wait, while the threads that it starts pile up behind it.
            epoll.yieldIfDue();
        }
        askAboutCandidates();
        long leftNanos = timeoutNanos;
        while (true) {
            if (leftNanos != 0 && drained && candidates.isEmpty() && !wakeUp.isSet()) {
                leftNanos = await(leftNanos);
            }
            int count = report(takeEvents());
            if (count > 0 || leftNanos == 0 || Thread.currentThread().isInterrupted() || !isOpen()) {
                return count;
            }
        }
    }

    /** Called by any thread. Returns false if the caller must write to the eventfd. */
    boolean wakeUp() {
        if (!wakeUp.set()) {
            return false;
        }
        epoll.in().signalReady();
        return true;
    }

    /** Returns false if the wake-up that was reported is in the eventfd. */
    boolean takeWakeUp() {
        return wakeUp.take();
    }

    /** Leaves the instance and the eventfd as the JDK would have. */
    void handBack() {
        for (Key key : keys.values()) {
            array.control(key.interest == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_MOD, key.fd, key.interest);
        }
        if (wakeUp.retire()) {
            Memory.putLong(array.address(), 1);
            Syscalls.call(Abi.SYS_write, eventFd, array.address(), Long.BYTES);
        }
        close();
    }

    void close() {
        epoll.giveBack();
    }

    /** Returns what is left of the timeout. */
    private long await(long timeoutNanos) throws IOException {
        long leftNanos = epoll.await(epoll.in(), Math.max(timeoutNanos, 0), () -> true);
        return timeoutNanos == FOREVER ? FOREVER : leftNanos > 1 ? leftNanos : 0;
    }

    private void nominate(Key key) {
        if (!key.candidate) {
            candidates.add(key);
            key.candidate = true;
        }
    }

    /** Leaves only the candidates that are ready. */
    private void askAboutCandidates() throws IOException {
        dropCandidates(key -> key.interest == 0);
        Iterator<Key> asked = candidates.iterator();
        Iterator<Key> answered = candidates.iterator();
        while (asked.hasNext()) {
            int count = 0;
            while (asked.hasNext() && count < array.capacity()) {
                Key key = asked.next();
                array.putQuestion(count++, key.fd, key.interest);
            }
            array.ask(count);
            for (int i = 0; i < count; i++) {
                answered.next().ready = array.answerAt(i);
            }
        }
        dropCandidates(key -> key.reportable() == 0);
    }

    private void dropCandidates(Predicate<Key> dropped) {
        for (int i = candidates.size(); i > 0; i--) {
            Key key = candidates.remove();
            key.candidate = !dropped.test(key);
            if (key.candidate) {
                candidates.add(key);
            }
        }
    }

    /** Returns whether there is a wake-up, which may be in the eventfd from before the selector was taken over. */
    private boolean takeEvents() throws IOException {
        drained = false;
        epoll.in().clearReady();
        int count = array.takeEvents();
        boolean inEventFd = false;
        for (int i = 0; i < count; i++) {
            int fd = array.fdAt(i);
            Key key = keys.get(fd);
            if (key != null) {
                key.ready = array.eventsAt(i);
                nominate(key);
            }
            inEventFd |= fd == eventFd;
        }
        drained = count < array.capacity() && !inEventFd;
        return inEventFd || wakeUp.isSet();
    }

    /** Those that are reported go to the back of the queue, so that all get a turn when they do not fit the array. */
    private int report(boolean woken) {
        dropCandidates(key -> key.reportable() == 0);
        int count = 0;
        if (woken) {
            array.putEvent(count++, eventFd, EPOLLIN);
        }
        for (int i = candidates.size(); i > 0 && count < array.capacity(); i--) {
            Key key = candidates.remove();
            array.putEvent(count++, key.fd, key.reportable());
            candidates.add(key);
        }
        return count;
    }
}

package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.VirtualThreads;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A processor's runnable threads, and the order of their turns. Threads that were woken go before those that have never
 * run. That finishes work before more is begun, and lets I/O through a burst of new threads. A thread is in one queue
 * at most, so their number bounds the queues. Only the processor's holder uses it, apart from {@link #size}, {@link
 * #hasWoken} and a thief's {@link #stealFrom}.
 */
final class ReadyThreads {
    /** The most threads that one step of the loop moves. That takes about as long as a pass. */
    private static final int MAX_MOVED = 16 << 10;

    /**
     * When more new threads than this wait, a tree of them is run depth first. Breadth first, all its leaves would
     * exist at once.
     */
    private static final int MANY_UNSTARTED = 1024;

    /** Closers that have already waited for a poll. They get every other turn. */
    private final RunQueue closers;

    private final RunQueue woken;
    private final RunQueue unstarted;

    /** Where {@link #addWoken} puts a thread. */
    boolean wakesCloser;

    private boolean closersTurn;
    private boolean inFirstTurn;
    /** The waiting threads that others started in their own first turn, during this pass. */
    private int children;

    /** Whether a new thread was waiting when this pass began, and none has run since. */
    private boolean unstartedPassedOver;
    /** Set for the pass after such a one, so that woken threads cannot starve new ones. */
    private boolean unstartedFirst;

    /** @param hasThieves whether there is another processor */
    ReadyThreads(boolean hasThieves) {
        closers = new RunQueue(hasThieves);
        woken = new RunQueue(hasThieves);
        unstarted = new RunQueue(hasThieves);
    }

    void add(Runnable thread) {
        if (isNew(thread)) {
            unstarted.add(thread);
            children += inFirstTurn ? 1 : 0;
        } else {
            woken.add(thread);
        }
    }

    void addWoken(Runnable thread) {
        (wakesCloser ? closers : woken).add(thread);
    }

    /** A thread that would only run again at once goes behind the new ones, and behind those that came from outside. */
    void addYielded(Runnable thread, Queue<Runnable> injected) {
        if (woken.size() == 0) {
            addFrom(injected);
            unstartedFirst |= unstarted.size() > 0;
        }
        woken.add(thread);
    }

    /** After this, the next {@link #addWoken} allocates nothing. */
    void makeRoom() {
        woken.makeRoom();
    }

    void addFrom(Queue<Runnable> injected) {
        for (int i = 0; i < MAX_MOVED && !injected.isEmpty(); i++) {
            woken.makeRoom();
            unstarted.makeRoom();
            Runnable thread = injected.poll();
            if (thread != null) {
                add(thread);
            }
        }
    }

    /** Takes half of each of the victim's queues, and returns how many threads that was. */
    int stealFrom(ReadyThreads victim) {
        return closers.stealHalf(victim.closers, MAX_MOVED)
                + woken.stealHalf(victim.woken, MAX_MOVED)
                + unstarted.stealHalf(victim.unstarted, MAX_MOVED);
    }

    void beginPass() {
        children = 0;
        unstartedFirst = unstartedPassedOver;
        unstartedPassedOver = unstarted.size() > 0;
    }

    /** The thread whose turn is next. */
    @Nullable
    Runnable take() {
        closersTurn = !closersTurn;
        Runnable thread = closersTurn ? closers.take() : null;
        if (thread == null && !unstartedFirst) {
            thread = woken.take();
        }
        inFirstTurn = false;
        if (thread == null) {
            thread = takeUnstarted();
            inFirstTurn = thread != null;
            unstartedPassedOver = false;
        }
        if (thread == null) {
            thread = woken.take();
        }
        return thread != null ? thread : closers.take();
    }

    @Nullable
    Runnable takeCloser() {
        return closers.take();
    }

    /** Whether any but new threads wait. */
    boolean hasWoken() {
        return closers.size() + woken.size() > 0;
    }

    int size() {
        return closers.size() + woken.size() + unstarted.size();
    }

    /** As {@link RunQueue#sweep}. */
    void sweep() {
        closers.sweep();
        woken.sweep();
        unstarted.sweep();
    }

    /** A method handle may allocate, and the thread has already left the queue that it came from. */
    private static boolean isNew(Runnable thread) {
        try {
            return VirtualThreads.hasNeverRun(thread);
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    private @Nullable Runnable takeUnstarted() {
        if (children > 0 && unstarted.size() > MANY_UNSTARTED) {
            children--;
            return unstarted.takeNewest();
        }
        return unstarted.take();
    }
}

package dev.ringpoll.agent.hooks;

import java.util.concurrent.atomic.AtomicReference;

/**
 * Stands for a selector's eventfd.
 *
 * <pre>
 * CLEAR    any thread may set it
 * SET      the selecting thread reports it, and then takes it
 * RETIRED  for good: the eventfd is in use again
 * </pre>
 */
final class WakeUp {
    private enum State {
        CLEAR,
        SET,
        RETIRED
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.CLEAR);

    /** Returns false if the caller must write to the eventfd. The JDK never sets it twice in a row. */
    boolean set() {
        return state.compareAndSet(State.CLEAR, State.SET);
    }

    boolean isSet() {
        return state.get() == State.SET;
    }

    boolean take() {
        return state.compareAndSet(State.SET, State.CLEAR);
    }

    /** Returns whether it was set, so that the caller must write to the eventfd. */
    boolean retire() {
        return state.getAndSet(State.RETIRED) == State.SET;
    }
}

package dev.ringpoll.spi;

import dev.ringpoll.Statistic;
import java.io.IOException;
import java.util.List;

/** A way to wait for I/O, with its settings. Instances are immutable, and one may serve several runtimes. */
public interface Backend {
    /** The name that selects this backend, in lower case. */
    String name();

    /** {@code auto} tries the backends that are {@linkplain Backends#installed installed}, highest preference first. */
    int preference();

    /** What this backend counts beside core's counters: constants of an enum, each with a slot of its own. */
    default List<Statistic> counters() {
        return List.of();
    }

    /**
     * Sets up for one runtime. The processors are not running yet. Nothing is left open if this fails.
     *
     * @throws dev.ringpoll.BackendUnavailableException if this machine does not allow it
     */
    Driver open(Processors processors) throws IOException;
}

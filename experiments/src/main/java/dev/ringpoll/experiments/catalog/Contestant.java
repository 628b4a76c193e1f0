package dev.ringpoll.experiments.catalog;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import org.jspecify.annotations.Nullable;

/**
 * A named server configuration.
 *
 * @param twinOf the contestant that this one repeats, to show the noise floor
 * @param bestOf the stage whose cheapest contestant this one stands for, picked at each point and then measured afresh
 */
public record Contestant(
        String name,
        Flags settings,
        @JsonSetter(nulls = Nulls.SET) @Nullable String twinOf,
        @JsonSetter(nulls = Nulls.SET) @Nullable String bestOf) {

    static final Contestant JDK = of("jdk", "backend=jdk");
    static final Contestant THREADS = of("threads", "backend=threads");
    static final Contestant EPOLL = of("epoll", "backend=epoll");
    static final Contestant EPOLL_BEST = EPOLL.variant("epoll-best", "epoll-per-processor=true skip-empty-read=true");
    static final Contestant URING = of("uring", "backend=uring");

    public static Contestant of(String name, String settings) {
        return new Contestant(name, Flags.of(settings), null, null);
    }

    public static Contestant bestOf(String name, Stage screening) {
        return new Contestant(name, Flags.NONE, null, screening.name());
    }

    /** io_uring with a named buffer policy and every other setting at its default. */
    static Contestant policy(String policy) {
        return URING.variant(policy, "buffers=" + policy);
    }

    public Contestant variant(String variantName, String changes) {
        return new Contestant(variantName, settings.with(Flags.of(changes)), null, null);
    }

    Contestant with(String changes) {
        return variant(name, changes);
    }

    Contestant twin() {
        return new Contestant(name + "-again", settings, name, bestOf);
    }
}

package dev.ringpoll.experiments.costmodel;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A backend or buffer policy that the model knows, with every other setting at its default. */
public enum Variant {
    EPOLL,
    EPOLL_BEST,
    HYBRID,
    /** The default policy, {@code adaptive}. */
    URING,
    READINESS,
    MULTISHOT,
    PROVIDED,
    CALLER,
    REGISTERED;

    private static final int LARGEST_READ_AHEAD_BYTES = 384;

    /** The variant that a contestant of this name runs. */
    public static Optional<Variant> named(String contestant) {
        return Stream.of(values())
                .filter(variant -> variant.toString().equals(contestant))
                .findFirst();
    }

    /** The default policy is one of two named ones, by the size of the requests. */
    Variant at(Traffic traffic) {
        return this != URING ? this : traffic.requestBytes() < LARGEST_READ_AHEAD_BYTES ? MULTISHOT : READINESS;
    }

    public boolean waitsInRing() {
        return compareTo(URING) >= 0;
    }

    public boolean isNamedPolicy() {
        return waitsInRing() && this != URING;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

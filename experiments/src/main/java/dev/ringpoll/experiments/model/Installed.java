package dev.ringpoll.experiments.model;

import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Backends;
import dev.ringpoll.uring.BufferPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The backends and buffer policies on the class path, so that a new one needs no list updated. */
public final class Installed {
    public static final List<String> BACKENDS =
            Backends.installed().stream().map(Backend::name).sorted().toList();

    public static final List<String> POLICIES = Arrays.stream(BufferPolicy.values())
            .map(policy -> policy.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();

    private Installed() {}
}

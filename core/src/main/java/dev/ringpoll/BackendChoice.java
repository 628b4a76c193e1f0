package dev.ringpoll;

import dev.ringpoll.spi.Backend;
import dev.ringpoll.spi.Backends;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The backend that a runtime got.
 *
 * @param backend what was chosen
 * @param reason why this one
 * @param driver the backend's driver for this runtime
 */
record BackendChoice(Backend backend, String reason, Driver driver) {
    static final String AUTO = "auto";

    /** A backend that was asked for runs or fails; it is never replaced. */
    static BackendChoice exactly(Backend backend, Processors processors) throws IOException {
        return new BackendChoice(backend, "it was asked for", open(backend, processors));
    }

    static BackendChoice automatic(Processors processors) throws IOException {
        List<String> refusals = new ArrayList<>();
        for (Backend backend : Backends.installed()) {
            try {
                Driver driver = open(backend, processors);
                String reason = refusals.isEmpty() ? "it is the preferred backend" : String.join("; ", refusals);
                return new BackendChoice(backend, reason, driver);
            } catch (BackendUnavailableException e) {
                refusals.add(backend.name() + " is unavailable: " + e.getMessage());
            }
        }
        throw new BackendUnavailableException(
                refusals.isEmpty()
                        ? "no backend is installed: add dev.ringpoll:uring-backend or dev.ringpoll:epoll-backend"
                        : String.join("; ", refusals));
    }

    static Backend named(String name) {
        List<Backend> installed = Backends.installed();
        return installed.stream()
                .filter(backend -> backend.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no backend is named \"" + name + "\"; choose "
                        + Stream.concat(Stream.of(AUTO), installed.stream().map(Backend::name))
                                .collect(Collectors.joining(", "))
                        + ", or add the backend's module"));
    }

    private static Driver open(Backend backend, Processors processors) throws IOException {
        if (backend.counters().stream().anyMatch(counter -> counter.slot() >= Statistic.MOST_OF_A_BACKEND)) {
            throw new IllegalArgumentException(
                    backend.name() + " has more than " + Statistic.MOST_OF_A_BACKEND + " counters");
        }
        return backend.open(processors);
    }
}

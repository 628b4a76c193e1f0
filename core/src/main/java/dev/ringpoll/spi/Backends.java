package dev.ringpoll.spi;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** Finds the backends that a program has. */
public final class Backends {
    /**
     * Looked up by name as well as through {@link ServiceLoader}. Their modules' service files have the same path, so a
     * shaded jar keeps only one of them unless it is told to merge them.
     */
    private static final List<String> BUILT_IN = List.of(
            "dev.ringpoll.uring.HybridBackend",
            "dev.ringpoll.uring.UringBackend",
            "dev.ringpoll.epoll.BestEpollBackend",
            "dev.ringpoll.epoll.EpollBackend");

    private Backends() {}

    /** Each with its default settings, highest preference first. */
    public static List<Backend> installed() {
        Map<Class<?>, Backend> found = new LinkedHashMap<>();
        ServiceLoader.load(Backend.class, Backend.class.getClassLoader())
                .forEach(backend -> found.put(backend.getClass(), backend));
        BUILT_IN.forEach(name -> builtIn(name).ifPresent(backend -> found.putIfAbsent(backend.getClass(), backend)));
        return found.values().stream()
                .sorted(Comparator.comparingInt(Backend::preference).reversed())
                .toList();
    }

    private static Optional<Backend> builtIn(String className) {
        try {
            return Optional.of(Class.forName(className)
                    .asSubclass(Backend.class)
                    .getConstructor()
                    .newInstance());
        } catch (ClassNotFoundException _) {
            return Optional.empty();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot make a " + className, e);
        }
    }
}

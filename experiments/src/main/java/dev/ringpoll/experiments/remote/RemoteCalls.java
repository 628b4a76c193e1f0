package dev.ringpoll.experiments.remote;

import dev.ringpoll.experiments.load.Load;
import dev.ringpoll.experiments.measure.Bench;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets two JVMs call each other's objects over lines of text, one thread on each side. A caller serves the other's calls until its own
 * returns. The JDK's RMI would need a port that lets anyone start programs.
 */
final class RemoteCalls {
    /** An object of one of these types stays where it is, and the other side gets a proxy. All else is copied. */
    private static final List<Class<?>> BY_REFERENCE =
            List.of(ServerHost.class, Bench.class, Load.Source.class, Load.class);

    private static final ObjectInputFilter COPIED = ObjectInputFilter.Config.createFilter(
            "dev.ringpoll.experiments.**;org.HdrHistogram.*;java.base/*;jdk.proxy*;!*");

    private final Lines lines;
    private final Map<Integer, Export> exported = new HashMap<>();
    private int exports;

    /** Both methods throw {@link UncheckedIOException} if the connection is lost. No trial may take that for its own failure. */
    interface Lines {
        void send(String line);

        String receive() throws InterruptedException;
    }

    private record Export(Object object, Class<?> type) {}

    private record Reference(int id, Class<?> type) implements Serializable {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Call(int target, String method, Object @Nullable [] arguments) implements Serializable {}

    private record Outcome(@Nullable Object value, @Nullable Exception failure) implements Serializable {}

    /** An {@link Optional}, which is not serializable. */
    private record Maybe(@Nullable Object value) implements Serializable {}

    RemoteCalls(Lines lines) {
        this.lines = lines;
    }

    /** Gives the other side a value, which it gets from {@link #await}. */
    void offer(Object value) throws IOException {
        send(new Outcome(value, null));
    }

    /** Serves calls until a value comes. */
    @Nullable
    Object await() throws Exception {
        while (true) {
            Object message = receive();
            if (message instanceof Outcome(var value, var failure)) {
                if (failure != null) {
                    throw failure;
                }
                return value;
            }
            send(serve((Call) message));
        }
    }

    private Outcome serve(Call call) throws Exception {
        Export target = Objects.requireNonNull(
                call.method.equals("close") ? exported.remove(call.target) : exported.get(call.target));
        Method method = Stream.of(target.type.getMethods())
                .filter(each -> each.getName().equals(call.method))
                .findFirst()
                .orElseThrow();
        try {
            return new Outcome(method.invoke(target.object, call.arguments), null);
        } catch (InvocationTargetException e) {
            // Only the message travels, since a cause may be of any class.
            return new Outcome(
                    null,
                    switch (e.getCause()) {
                        case InterruptedException stopped -> throw stopped;
                        case IOException failure -> new IOException(failure.getMessage());
                        case IllegalArgumentException refusal -> new IllegalArgumentException(refusal.getMessage());
                        case null, default -> throw e;
                    });
        }
    }

    private void send(Object message) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new Output(new GZIPOutputStream(bytes))) {
            out.writeObject(message);
        }
        lines.send(Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }

    private Object receive() throws IOException, ClassNotFoundException, InterruptedException {
        try (var in = new Input(
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(lines.receive()))))) {
            return in.readObject();
        }
    }

    private final class Output extends ObjectOutputStream {
        Output(GZIPOutputStream bytes) throws IOException {
            super(bytes);
            enableReplaceObject(true);
        }

        @Override
        protected Object replaceObject(Object object) {
            for (Class<?> type : BY_REFERENCE) {
                if (type.isInstance(object)) {
                    exported.put(++exports, new Export(object, type));
                    return new Reference(exports, type);
                }
            }
            return object instanceof Optional<?> optional ? new Maybe(optional.orElse(null)) : object;
        }
    }

    private final class Input extends ObjectInputStream {
        Input(GZIPInputStream bytes) throws IOException {
            super(bytes);
            setObjectInputFilter(COPIED);
            enableResolveObject(true);
        }

        @Override
        protected Object resolveObject(Object object) {
            return switch (object) {
                case Maybe(var value) -> Optional.ofNullable(value);
                case Reference reference ->
                    Proxy.newProxyInstance(
                            getClass().getClassLoader(), new Class<?>[] {reference.type}, (_, method, arguments) -> {
                                send(new Call(reference.id, method.getName(), arguments));
                                return await();
                            });
                default -> object;
            };
        }
    }
}

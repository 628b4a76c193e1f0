package dev.ringpoll.experiments.applications;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/**
 * A workload that uses a third-party library. The library's process is measured; the other end is the same for every
 * contestant.
 */
public enum Application {
    /** Apache HttpCore's classic server, answering small GETs. */
    HTTPCORE,
    /** An echo server behind JSSE. */
    TLS,
    /** Jedis, setting and getting keys in Redis. */
    JEDIS,
    /** pgjdbc, selecting rows by key from PostgreSQL. */
    PGJDBC;

    public static Application of(Settings settings) {
        return settings.choice(Setting.APPLICATION, Application.class)
                .orElseThrow(() -> new IllegalArgumentException("an application trial needs the setting application"));
    }

    public boolean isClient() {
        return this == JEDIS || this == PGJDBC;
    }

    /** Starts the server that a client asks. */
    public Service startDatabase(List<Integer> cpus) throws IOException, InterruptedException {
        return this == JEDIS ? Redis.start(cpus) : Postgres.start(cpus);
    }

    /** Names the missing program and its package. */
    public Optional<String> whyUnavailable() {
        return switch (this) {
            case JEDIS -> Redis.whyUnavailable();
            case PGJDBC -> Postgres.whyUnavailable();
            case TLS -> Tls.whyUnavailable();
            case HTTPCORE -> Optional.empty();
        };
    }

    /**
     * @param keys the key store, for TLS
     * @param requests counts the answered requests
     */
    public Server serve(Network network, Path keys, LongAdder requests) throws IOException {
        return switch (this) {
            case HTTPCORE -> Server.start(network, new HttpCoreSession(requests));
            case TLS -> Server.start(network, Tls.load(keys).echo(requests));
            case JEDIS, PGJDBC -> throw new IllegalStateException(this + " is a client");
        };
    }

    /** @param secret the key store for TLS, and the password file for a database */
    public Exchange.Opener callers(Network network, int port, Path secret) throws IOException {
        return switch (this) {
            case HTTPCORE -> _ -> Exchange.get(network.connect(port));
            case TLS -> {
                Tls tls = Tls.load(secret);
                yield _ -> Exchange.echo(tls.client(network.connect(port), "localhost"));
            }
            case JEDIS -> {
                String password = Files.readString(secret);
                yield caller -> Exchange.setAndGet(Redis.connect(network, port, password), caller);
            }
            case PGJDBC -> {
                String password = Files.readString(secret);
                yield _ -> Exchange.select(Postgres.connect(network.sockets(), port, password));
            }
        };
    }
}

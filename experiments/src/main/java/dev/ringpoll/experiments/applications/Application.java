package dev.ringpoll.experiments.applications;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A library at work. The process that runs it is the one measured; the other end is the same for every contestant. */
public enum Application {
    /** Apache HttpCore's classic server, answering small GETs. */
    HTTPCORE,
    /** An echo server behind JSSE. */
    TLS,
    /** Jedis, setting and getting keys in Redis. */
    JEDIS,
    /** pgjdbc, selecting rows by key from PostgreSQL. */
    PGJDBC;

    public boolean isClient() {
        return this == JEDIS || this == PGJDBC;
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

    /** @param keys the key store, for TLS */
    public AcceptLoop serve(Network network, Path keys) throws IOException {
        return new AcceptLoop(
                network,
                switch (this) {
                    case HTTPCORE -> new HttpCoreSession();
                    case TLS -> Tls.load(keys)::echo;
                    case JEDIS, PGJDBC -> throw new IllegalStateException(this + " is a client");
                });
    }

    /** @param secret the key store for TLS, and the password file for a database */
    public Exchange.Opener callers(Network network, int port, Path secret) throws IOException {
        return switch (this) {
            case HTTPCORE -> _ -> new HttpExchange(network.connect(port));
            case TLS -> {
                Tls tls = Tls.load(secret);
                yield _ -> new EchoExchange(tls.client(network.connect(port), "localhost"));
            }
            case JEDIS -> {
                String password = Files.readString(secret);
                yield caller -> new JedisExchange(Redis.connect(network, port, password), caller);
            }
            case PGJDBC -> {
                String password = Files.readString(secret);
                yield _ -> new JdbcExchange(Postgres.connect(network.sockets(), port, password));
            }
        };
    }
}

package dev.ringpoll.services;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;

/** The pages that ask a database on loopback, and the options that say how to reach it. */
final class Databases {
    /** Enough that a request seldom waits for a connection. */
    private static final int REDIS_CONNECTIONS = 256;

    @Option(names = "--redis", paramLabel = "PORT", description = "Needed for /redis, which writes keys there.")
    private int redisPort;

    @Option(names = "--postgres", paramLabel = "PORT", description = "Needed for /postgres.")
    private int postgresPort;

    @Option(names = "--redis-password", paramLabel = "FILE")
    private @Nullable Path redisPassword;

    @Option(names = "--postgres-password", paramLabel = "FILE", description = "Of the user ringpoll.")
    private @Nullable Path postgresPassword;

    Page threeRedisCalls() throws IOException {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(REDIS_CONNECTIONS);
        pool.setMaxIdle(REDIS_CONNECTIONS);
        RedisClient redis = RedisClient.builder()
                .hostAndPort(Main.LOOPBACK, given(redisPort, "--redis"))
                .clientConfig(DefaultJedisClientConfig.builder()
                        .password(read(redisPassword))
                        .build())
                .poolConfig(pool)
                .build();
        return number -> {
            String key = "order:" + number;
            redis.set(key, "order " + number);
            redis.incr("visits");
            return Objects.requireNonNull(redis.get(key), "Redis has restarted");
        };
    }

    Page postgresQuery() throws IOException {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:postgresql://" + Main.LOOPBACK + ":" + given(postgresPort, "--postgres") + "/postgres");
        pool.setUsername("ringpoll");
        pool.setPassword(read(postgresPassword));
        return number -> {
            try (Connection connection = pool.getConnection();
                    PreparedStatement statement = connection.prepareStatement("select 'row ' || ?")) {
                statement.setInt(1, Integer.parseInt(number));
                try (ResultSet rows = statement.executeQuery()) {
                    rows.next();
                    return rows.getString(1);
                }
            }
        };
    }

    /** There is no default, since the usual port may be that of a database in use. */
    private static int given(int port, String option) {
        if (port == 0) {
            throw new IllegalStateException("this page needs " + option);
        }
        return port;
    }

    private static @Nullable String read(@Nullable Path password) throws IOException {
        return password == null ? null : Files.readString(password).strip();
    }
}

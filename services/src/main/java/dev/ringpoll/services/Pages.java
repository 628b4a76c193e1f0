package dev.ringpoll.services;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;

/**
 * What every service answers at {@code /PAGE/NUMBER}. Each answer depends on the number, so that a client notices one
 * that was meant for another.
 */
final class Pages {
    /** Enough that a request seldom waits for a connection. */
    private static final int REDIS_CONNECTIONS = 256;

    private final RedisClient redis;
    private final HikariDataSource postgres = new HikariDataSource();

    /** Neither server is needed until its page is asked for. */
    Pages(int redisPort, @Nullable String redisPassword, int postgresPort, @Nullable String postgresPassword) {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(REDIS_CONNECTIONS);
        pool.setMaxIdle(REDIS_CONNECTIONS);
        redis = RedisClient.builder()
                .hostAndPort(Main.HOST, redisPort)
                .clientConfig(DefaultJedisClientConfig.builder()
                        .password(redisPassword)
                        .build())
                .poolConfig(pool)
                .build();
        postgres.setJdbcUrl("jdbc:postgresql://" + Main.HOST + ":" + postgresPort + "/postgres");
        postgres.setUsername("ringpoll");
        postgres.setPassword(postgresPassword);
    }

    String answer(String path) {
        int slash = path.lastIndexOf('/');
        return answer(path.substring(1, slash), Integer.parseInt(path.substring(slash + 1)));
    }

    String answer(String page, int number) {
        return switch (page) {
            case "hello" -> "hello " + number;
            case "redis" -> threeRedisCalls(number);
            case "postgres" -> query(number);
            case "slow" -> afterMillis(number);
            case "large" -> "0123456789".repeat(number);
            default -> throw new IllegalArgumentException("no page is named " + page);
        };
    }

    private String threeRedisCalls(int number) {
        String key = "order:" + number;
        redis.set(key, "order " + number);
        redis.incr("visits");
        return redis.get(key);
    }

    private String query(int number) {
        try (Connection connection = postgres.getConnection();
                PreparedStatement statement = connection.prepareStatement("select 'row ' || ?")) {
            statement.setInt(1, number);
            try (ResultSet rows = statement.executeQuery()) {
                rows.next();
                return rows.getString(1);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String afterMillis(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return "slept " + millis;
    }
}

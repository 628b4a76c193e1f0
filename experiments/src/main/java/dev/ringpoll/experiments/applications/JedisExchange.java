package dev.ringpoll.experiments.applications;

import java.io.IOException;
import redis.clients.jedis.Jedis;

/** Sets a key of its own and gets it back, by turns. */
final class JedisExchange implements Exchange {
    private static final String FILLING = "x".repeat(100);

    private final Jedis jedis;
    private final String key;
    private String value = "";

    JedisExchange(Jedis jedis, int caller) {
        this.jedis = jedis;
        this.key = "caller:" + caller;
    }

    @Override
    public void perform(long number) throws IOException {
        if (number % 2 == 0) {
            value = key + FILLING + number;
            Exchange.expect("OK", jedis.set(key, value));
        } else {
            Exchange.expect(value, jedis.get(key));
        }
    }

    @Override
    public void close() {
        jedis.close();
    }
}

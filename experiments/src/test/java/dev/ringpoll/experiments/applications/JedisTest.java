package dev.ringpoll.experiments.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.net.ConnectException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisConnectionException;

@ParameterizedClass
@ValueSource(strings = {"epoll", "uring"})
class JedisTest {
    private final String backend;
    private Network network;
    private Service redis;

    JedisTest(String backend) {
        this.backend = backend;
    }

    @BeforeEach
    void start() throws Exception {
        Prerequisites.require(Application.JEDIS.whyUnavailable());
        redis = Redis.start(Kernel.allowedCpus());
        network = Fixtures.network(backend);
    }

    @AfterEach
    void stop() throws IOException {
        try (Service _ = redis) {
            if (network != null) {
                network.close();
            }
        }
    }

    @Test
    void manyConnectionsGetTheirOwnAnswers() throws Exception {
        Fixtures.exercise(network, Application.JEDIS.callers(network, redis.port(), redis.passwordFile()));
    }

    @Test
    void pipelinesAndLargeValuesArriveWhole() {
        byte[] large = new byte[4 << 20];
        new Random(1).nextBytes(large);
        try (Jedis jedis = connect()) {
            jedis.set(new byte[] {1}, large);
            assertThat(Arrays.mismatch(jedis.get(new byte[] {1}), large)).isEqualTo(-1);

            Pipeline pipeline = jedis.pipelined();
            var counts = IntStream.range(0, 5000)
                    .mapToObj(_ -> pipeline.incr("count"))
                    .toList();
            pipeline.sync();
            assertThat(counts.stream().map(count -> count.get().intValue()))
                    .isEqualTo(IntStream.rangeClosed(1, 5000).boxed().toList());
        }
    }

    @Test
    void aWrongAnswerIsNoticed() throws Exception {
        try (Jedis own = connect();
                Jedis other = connect()) {
            Exchange.RoundTrip roundTrip = Exchange.setAndGet(own, 7).roundTrip();
            roundTrip.make(0);
            other.set("caller:7", "changed");
            assertThatThrownBy(() -> roundTrip.make(1)).hasMessageContaining("wrong answer");
        }
    }

    @Test
    void aServerThatStopsFailsABlockedCommandAndLeavesNoFolder() throws Exception {
        Future<?> blocked = Fixtures.start(network, () -> connect().blpop(0, "empty"));
        try (Jedis observer = connect()) {
            await().until(() -> observer.info("clients").contains("blocked_clients:1"));
        }
        redis.close();

        assertThatThrownBy(blocked::get).hasCauseInstanceOf(JedisConnectionException.class);
        assertThat(redis.folder()).doesNotExist();
        assertThatThrownBy(this::connect).hasRootCauseInstanceOf(ConnectException.class);
    }

    private Jedis connect() {
        return Redis.connect(network, redis.port(), redis.password());
    }
}

package dev.ringpoll.experiments.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.Counter;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

final class Fixtures {
    private Fixtures() {}

    static Network network(String backend) throws IOException {
        try {
            return Network.start(Settings.of("backend=" + backend + " processors=2"));
        } catch (BackendUnavailableException e) {
            Prerequisites.require(Optional.of(e.getMessage()));
            throw e;
        }
    }

    static <T> Future<T> start(Network network, Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        network.threads().newThread(task).start();
        return task;
    }

    /** Has several connections repeat their checked operation at once, and sees that the runtime served them. */
    static void exercise(Network network, Exchange.Opener opener) throws Exception {
        int connections = 8;
        CountDownLatch connected = new CountDownLatch(connections);
        CountDownLatch counted = new CountDownLatch(1);
        List<Future<Boolean>> callers = IntStream.range(0, connections)
                .mapToObj(caller -> start(network, () -> {
                    try {
                        Exchange exchange = opener.open(caller);
                        connected.countDown();
                        counted.await();
                        for (int number = 0; number < 100; number++) {
                            exchange.roundTrip().make(number);
                        }
                        exchange.connection().close();
                        return true;
                    } finally {
                        connected.countDown();
                    }
                }))
                .toList();
        connected.await();
        long open = network.runtime().stats().get(Counter.OPEN_DESCRIPTORS);
        counted.countDown();
        for (Future<Boolean> caller : callers) {
            assertThat(caller.get()).isTrue();
        }
        assertThat(open).isGreaterThanOrEqualTo(connections);
    }
}

package dev.ringpoll.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Poller;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A completion that needs memory fails every poll, until a thread that is woken from elsewhere frees some. */
class FailingPollTest {
    private static final class FullHeapDriver implements Driver, Poller {
        private final CountDownLatch polls = new CountDownLatch(2);

        @Override
        public void poll(long timeoutNanos) {
            polls.countDown();
            throw new OutOfMemoryError();
        }

        @Override
        public void wake() {}

        @Override
        public Poller poller(int processor) {
            return this;
        }

        @Override
        public Endpoint attach(Descriptor descriptor) {
            throw new AssertionError("nothing is opened");
        }

        @Override
        public void close() {}
    }

    @Test
    void threadsAndPostsFromOutsideStillRun() throws IOException, InterruptedException {
        Scheduler scheduler = new Scheduler(1, false, 0, Duration.ZERO, Duration.ZERO);
        FullHeapDriver driver = new FullHeapDriver();
        scheduler.start(driver, () -> {});
        try {
            driver.polls.await();
            CountDownLatch ran = new CountDownLatch(2);
            scheduler.newThreadFactory().newThread(ran::countDown).start();
            scheduler.get(0).post(ran::countDown);
            assertThat(ran.await(20, TimeUnit.SECONDS)).isTrue();
        } finally {
            scheduler.stop();
        }
    }
}

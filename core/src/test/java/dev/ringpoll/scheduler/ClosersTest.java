package dev.ringpoll.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClosersTest {
    private static final long SLOW_PASS_NANOS = 2_000_000;

    private final Closers closers = new Closers(new Closers.Streak());

    @Test
    void besideQuickTurnsACloserGetsNoPassOfItsOwn() {
        closers.announce();
        assertThat(closers.takePass(0)).isFalse();
    }

    /** A server that closes a connection after each slow request would otherwise idle after each. */
    @Test
    void theProcessorDoesNotWaitForAnotherCloseAfterEachThreadsOnlyOne() throws InterruptedException {
        for (int i = 0; i < 100; i++) {
            Thread.ofVirtual().start(closers::announce).join();
            assertThat(closers.takePass(SLOW_PASS_NANOS)).isTrue();
            assertThat(closers.takePass(SLOW_PASS_NANOS)).isFalse();
        }
    }

    /** A try fails if the test's thread is held up for milliseconds. */
    @Test
    void aProcessorWaitsForAMassCloseThatGoesOnAtAnother() {
        assertThat(Stream.generate(ClosersTest::waitsDuringAMassClose).limit(100))
                .contains(true);
    }

    private static boolean waitsDuringAMassClose() {
        Closers.Streak shared = new Closers.Streak();
        Closers first = new Closers(shared);
        Closers second = new Closers(shared);
        for (int i = 0; i < 40; i++) {
            first.announce();
        }
        second.announce();
        assertThat(second.takePass(SLOW_PASS_NANOS)).isTrue();
        return second.takePass(SLOW_PASS_NANOS);
    }

    @Test
    void oneWaitInVainEndsAMassClose() throws InterruptedException {
        for (int i = 0; i < 40; i++) {
            closers.announce();
        }
        assertThat(closers.takePass(SLOW_PASS_NANOS)).isTrue();
        Thread.sleep(6);
        assertThat(closers.takePass(SLOW_PASS_NANOS)).isFalse();
        closers.announce();
        assertThat(closers.takePass(SLOW_PASS_NANOS)).isTrue();
        assertThat(closers.takePass(SLOW_PASS_NANOS)).isFalse();
    }

    @Test
    void endlessClosesStillLeavePassesToOthers() throws InterruptedException {
        closers.announce();
        assertThat(closers.takePass(SLOW_PASS_NANOS)).isTrue();
        Thread.sleep(20);
        closers.announce();
        assertThat(closers.takePass(SLOW_PASS_NANOS)).isFalse();
    }
}

package dev.ringpoll.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.epoll.EpollCounter;
import dev.ringpoll.uring.UringBackend;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bad setting is refused with the valid range, and never rounded or replaced. */
class SettingsTest {
    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -8, 0, 3, 1000, 131_072, Integer.MAX_VALUE})
    void ringSizesArePowersOfTwoThatTheKernelTakes(int size) {
        refused(ring -> ring.sqEntries(size), size, "32,?768");
        refused(ring -> ring.cqEntries(size), size, "65,?536");
        refused(ring -> ring.poolBuffers(size), size, "32,?768");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 5000, Integer.MAX_VALUE})
    void bufferSizesArePowersOfTwo(int size) {
        refused(ring -> ring.bufferBytes(size), size, "\\d+ (to|and) \\d+");
    }

    @Test
    void theCompletionQueueIsNoSmallerThanTheSubmissionQueue() {
        refused(ring -> ring.sqEntries(64).cqEntries(32), 32, "64");
        refused(ring -> ring.cqEntries(32).sqEntries(64), 32, "64");
    }

    @Test
    void anUnknownBackendListsTheKnownOnes() {
        assertThatThrownBy(() -> IoRuntime.builder().backend("kqueue").start().close())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("kqueue", "epoll", "uring", "auto");
    }

    @Test
    void senselessRuntimeSettingsAreRefused() {
        for (UnaryOperator<IoRuntime.Builder> setting : List.<UnaryOperator<IoRuntime.Builder>>of(
                io -> io.processors(0),
                io -> io.processors(-1),
                io -> io.processors(Integer.MAX_VALUE),
                io -> io.maxSpareCarriers(-1),
                io -> io.batchWindow(Duration.ofNanos(-1)),
                io -> io.batchWindow(Duration.ofMillis(11)),
                io -> io.spareKeepAlive(Duration.ofSeconds(-1)))) {
            assertThatThrownBy(() -> setting.apply(IoRuntime.builder()).start().close())
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void autoPicksHybridWhereItWorksAndNamesIgnoreCase() throws IOException {
        Config.requireUring();
        try (IoRuntime auto = IoRuntime.builder().backend("auto").processors(1).start();
                IoRuntime epoll =
                        IoRuntime.builder().backend("EPoll").processors(3).start()) {
            assertThat(auto.backendName()).isEqualTo("hybrid");
            assertThat(epoll.backendName()).isEqualTo("epoll");
            assertThat(epoll.processors()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll-best", " EPOLL_Best "})
    void theBestEpollHasAName(String name) throws IOException {
        try (RuntimeFixture fixture =
                new RuntimeFixture(IoRuntime.builder().backend(name).processors(1))) {
            assertThat(fixture.io.backendName()).isEqualTo("epoll-best");
            Link link = fixture.link();
            fixture.echo(link.fd());
            Wait.until("a read is skipped", () -> {
                link.ping(0);
                return fixture.count(EpollCounter.SKIPPED_READS) > 0;
            });
        }
    }

    private static void refused(UnaryOperator<UringBackend.Builder> setting, int value, String range) {
        assertThatThrownBy(() -> IoRuntime.builder()
                        .backend(setting.apply(UringBackend.builder()).build())
                        .start()
                        .close())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageFindingMatch(String.format(Locale.ROOT, "%d|%<,d", value))
                .hasMessageFindingMatch(range);
    }
}

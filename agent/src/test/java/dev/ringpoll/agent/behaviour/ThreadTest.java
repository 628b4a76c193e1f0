package dev.ringpoll.agent.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Virtual threads that crowd, compute, block their carrier, and are watched. */
@ExtendWith(OnVirtualThread.class)
class ThreadTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCrowdGetsItsOwnReplies(boolean channels) throws Exception {
        Crowd.exchange(channels, 200);
    }

    @Test
    void sleepsAndTimedWaitsAreNeverEarly() throws Exception {
        Object monitor = new Object();
        long start = System.nanoTime();
        Thread.sleep(20);
        assertThat(new CountDownLatch(1).await(20, TimeUnit.MILLISECONDS)).isFalse();
        synchronized (monitor) {
            for (long end = System.nanoTime() + 20_000_000; System.nanoTime() < end; ) {
                monitor.wait(20);
            }
        }
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(60));
    }

    @Test
    void aThreadThatReadsFromAProcessHoldsUpNoOther() throws Exception {
        Process cat = new ProcessBuilder("cat").start();
        try {
            Task<Integer> read = Task.start(() -> cat.getInputStream().read());
            Thread.sleep(20);
            cat.getOutputStream().write(7);
            cat.getOutputStream().flush();
            assertThat(read.get()).isEqualTo(7);
        } finally {
            cat.destroy();
        }
    }

    @Test
    void theSchedulersMXBeanFollowsTheThreads() throws Exception {
        VirtualThreadSchedulerMXBean bean = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        int parallelism = bean.getParallelism();
        assertThat(bean.getPoolSize()).isPositive();
        assertThat(bean.getMountedVirtualThreadCount()).isPositive();
        assertThat(bean.getQueuedVirtualThreadCount()).isNotNegative();
        assertThatThrownBy(() -> bean.setParallelism(0)).isInstanceOf(IllegalArgumentException.class);
        bean.setParallelism(parallelism + 1);
        try {
            assertThat(bean.getParallelism()).isEqualTo(parallelism + 1);
            assertThat(Task.start(() -> 1).get()).isEqualTo(1);
        } finally {
            bean.setParallelism(parallelism);
        }
    }

    @Test
    void aThreadDumpShowsAReadThatWaits(@TempDir Path folder) throws Exception {
        try (Connection connection = Connection.drained(false)) {
            Task.parked(connection::receive);
            Path dump = folder.resolve("dump.json");
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
            assertThat(dump).content().contains("Connection.receive");
        }
    }

    @Test
    void theFlightRecorderSeesReadsAndWrites(@TempDir Path folder) throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.SocketRead").withoutThreshold().with("throttle", "off");
            recording.enable("jdk.SocketWrite").withoutThreshold().with("throttle", "off");
            recording.start();
            Connection.drained(true).close();
            recording.dump(folder.resolve("r.jfr"));
        }
        assertThat(RecordingFile.readAllEvents(folder.resolve("r.jfr")))
                .extracting(event -> event.getEventType().getName())
                .contains("jdk.SocketRead", "jdk.SocketWrite");
    }
}

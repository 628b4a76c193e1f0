package dev.ringpoll.agent.installed;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.agent.behaviour.Connection;
import dev.ringpoll.agent.behaviour.Crowd;
import dev.ringpoll.agent.behaviour.OnVirtualThread;
import dev.ringpoll.agent.behaviour.Task;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** That the agent does its work, which the tests of behaviour must be unable to tell. */
@ExtendWith(OnVirtualThread.class)
public class EffectTest {
    /** As a program would declare it, since the agent's classes are not for it to use. */
    public interface AgentMXBean {
        String getBackend();

        Map<String, Long> getCounters();
    }

    private final AgentMXBean agent = JMX.newMXBeanProxy(
            ManagementFactory.getPlatformMBeanServer(), new ObjectName("dev.ringpoll:type=Agent"), AgentMXBean.class);

    EffectTest() throws JMException {}

    @Test
    void threadsRunOnItsCarriersAndTimers() throws Exception {
        assertThat(Thread.currentThread().toString()).contains("ringpoll-carrier");
        assertThat(agent.getBackend()).isIn("hybrid", "epoll-best");
        long before = count("timers_fired");
        Thread.sleep(5);
        assertThat(count("timers_fired")).isGreaterThan(before);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCrowdsReadsAreSkippedAndItsWritesGrouped(boolean channels) throws Exception {
        long open = count("open_descriptors");
        long skipped = count("skipped_reads");
        long grouped = count("grouped_writes");
        Crowd.exchange(channels, 200);
        assertThat(count("skipped_reads")).isGreaterThan(skipped);
        assertThat(count("grouped_writes")).isGreaterThan(grouped);
        assertThat(count("open_descriptors")).isLessThanOrEqualTo(open);
    }

    @Test
    void aYieldLetsANewThreadRun() throws Exception {
        int atOnce = 0;
        for (int i = 0; i < 100; i++) {
            Thread started = Thread.startVirtualThread(() -> {});
            Thread.yield();
            atOnce += started.isAlive() ? 0 : 1;
            started.join();
        }
        assertThat(atOnce).isGreaterThan(50);
    }

    @Test
    void aSelectorThatNeverWaitsLetsANewThreadRun() throws Exception {
        try (Connection connection = Connection.open(true);
                Selector selector = Selector.open()) {
            connection.near().getChannel().configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
            int soon = 0;
            for (int i = 0; i < 100; i++) {
                // After a handoff, this gets the processor back.
                Thread.yield();
                Thread started = Thread.startVirtualThread(() -> {});
                for (int selects = 0; selects < 200 && started.isAlive(); selects++) {
                    selector.select(key -> {});
                }
                soon += started.isAlive() ? 0 : 1;
                started.join();
            }
            assertThat(soon).isGreaterThan(50);
        }
    }

    @Test
    void aPlatformThreadKeepsTheJdksSocketsAndSelector() throws Exception {
        long open = count("open_descriptors");
        try (Connection connection = Task.start(Thread.ofPlatform(), () -> Connection.drained(true))
                        .get();
                Selector selector = Selector.open()) {
            Task.start(Thread.ofPlatform(), selector::selectNow).get();
            assertThat(count("open_descriptors")).isLessThanOrEqualTo(open);
            selector.selectNow();
            assertThat(count("open_descriptors")).isEqualTo(open + 1);
            Task.start(Thread.ofPlatform(), selector::selectNow).get();
            assertThat(count("open_descriptors")).isEqualTo(open);
        }
    }

    @ParameterizedTest
    @CsvSource({"virtual, true", "platform, false", "none, false"})
    void anHttpServersDispatcherMovesIfItStartsVirtualThreads(String threads, boolean moves) throws Exception {
        HttpServer server = HttpServer.create(Connection.ANY_PORT, 0, "/", exchange -> {
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        Thread.Builder builder = threads.equals("virtual") ? Thread.ofVirtual() : Thread.ofPlatform();
        server.setExecutor(threads.equals("none") ? null : Executors.newThreadPerTaskExecutor(builder.factory()));
        server.start();
        Thread dispatcher = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("HTTP-Dispatcher"))
                .findAny()
                .orElseThrow();
        try (Socket client = new Socket()) {
            client.connect(server.getAddress());
            client.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
            assertThat(new String(client.getInputStream().readAllBytes(), US_ASCII))
                    .startsWith("HTTP/1.1 204");
            assertThat(Arrays.toString(dispatcher.getStackTrace()).contains("Dispatcher.run"))
                    .isEqualTo(!moves);
        } finally {
            server.stop(0);
        }
        assertThat(dispatcher.isAlive()).isFalse();
    }

    @Test
    void aPinnedThreadHandsItsProcessorOffAtOnce() throws Exception {
        long before = count("syscall_handoffs");
        assertThat(InInitialiser.ANSWER).isEqualTo("answer");
        assertThat(count("syscall_handoffs")).isGreaterThan(before);
    }

    @Test
    void aMarkedCallHandsItsProcessorOffAsOneOfOursWould() throws Exception {
        long before = count("syscall_handoffs");
        try (Connection polled = Connection.drained(false)) {
            // On a busy machine the monitor can take the processor before the call begins.
            for (int i = 0; i < 20 && count("syscall_handoffs") == before; i++) {
                Process silent = new ProcessBuilder("cat").start();
                Thread.yield();
                // There is one processor, so this runs once the read has given it up.
                Thread.startVirtualThread(silent.toHandle()::destroy);
                assertThat(silent.getInputStream().read()).isEqualTo(-1);
            }
        }
        assertThat(count("syscall_handoffs")).isGreaterThan(before);
        assertThat(count("blocking_calls")).isZero();
    }

    @Test
    void theApplicationsOwnRingpollIsSeparate() throws Exception {
        try (IoRuntime io = IoRuntime.builder().processors(1).start();
                ExecutorService threads = io.executor()) {
            long open = count("open_descriptors");
            try (Connection connection =
                    threads.submit(() -> Connection.drained(false)).get()) {
                assertThat(count("open_descriptors")).isLessThanOrEqualTo(open);
            }
            assertThat(io.stats().get(Counter.THREADS_RUN)).isPositive();
        }
    }

    private long count(String counter) {
        return agent.getCounters().get(counter);
    }

    /** A class initialiser pins its thread. */
    private static final class InInitialiser {
        static final String ANSWER;

        static {
            try (Connection connection = Connection.drained(false)) {
                ANSWER = receiveFromAnotherThread(connection);
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static String receiveFromAnotherThread(Connection connection) throws IOException {
        Task.start(() -> {
            Thread.sleep(20);
            connection.send("answer");
            return null;
        });
        return connection.receive();
    }
}

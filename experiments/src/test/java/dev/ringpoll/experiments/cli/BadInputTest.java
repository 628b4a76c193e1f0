package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            serve ftp                                            | ftp
            serve echo --bakend epoll                            | --backend
            serve echo --backend kqueue                          | auto, epoll, epoll-best, hybrid, uring, jdk, threads
            serve echo --backend epoll --sq-entries 8            | applies only to uring
            serve echo --backend Epoll_Best --sq-entries 8       | applies only to uring
            serve echo --backend uring --buffers provided --ring deferred | or provided buffers
            serve echo --buffers provided                        | applies only to uring
            serve echo --backend uring --skip-empty-read         | applies only to epoll
            serve echo --backend jdk --handoff=false             | applies only to epoll, hybrid and uring
            serve echo --backend jdk --api lease                 | no leases
            serve echo --backend threads --processors 2          | taskset
            serve echo --backend uring --sq-entries 100          | power of two
            serve echo --backend uring --sq-entries 64k          | 1 to 32768
            serve echo --api lease --read-buffer 4k              | has no buffer
            serve http --api native                              | only to serve echo
            serve echo --stall-ms 5                              | needs --stall
            serve echo --stall spin --stall-every-ms 20          | never ends
            serve echo --processors 0                            | out of range
            serve echo --port 70000                              | 65535
            load --target 127.0.0.1                              | HOST:PORT
            load --target 127.0.0.1:1 --payload big              | --payload
            load --target 127.0.0.1:1 --burst 8                  | add --rate
            load --target 127.0.0.1:1 --payload-max 64           | at least --payload
            load --target 127.0.0.1:1 --duration 2h              | to 1h
            load --target 127.0.0.1:1 --duration soon            | 10s
            load --target 127.0.0.1:1 --threads 0                | number of CPUs
            load --target 127.0.0.1:1 --method PUT               | needs --http
            serve echo --slow-syscalls-ns 100                    | cannot add less than 200
            serve http --backend go                              | does not apply to go
            compare jdk go --http /                              | does not apply to go
            compare jdk jdk --server-cpus 3-1                    | not a list of CPUs
            compare jdk jdk --server-cpus 9999                   | has only
            compare jdk jdk --generator-cpus 9999                | has only
            compare jdk jdk --server-address 127.0.0.1           | both --server-prefix and --server-address
            """)
    void getsOneMessageWithItsCause(String arguments, String cause) {
        assertRefused(Invocation.of(arguments), cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdk", "epoll", "epoll-best", "uring"})
    void aPortInUseIsNamed(String backend) throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            int port = taken.getLocalPort();
            assertRefused(
                    Invocation.of("serve echo --backend " + backend + " --port " + port),
                    "cannot listen on 127.0.0.1:" + port);
        }
    }

    @Test
    void anySpellingOfASettingMeansTheSame() {
        Settings typed = new Settings(
                        new TreeMap<>(Map.of("backend", " URING", "submit", "AT_ONCE", "read-buffer", "16KiB")))
                .checked(Setting.ofServer());
        assertThat(typed.words()).containsExactly("backend=uring", "read-buffer=16384", "submit=at-once");
    }

    private static void assertRefused(Invocation invocation, String cause) {
        assertThat(invocation.status()).isNotZero();
        assertThat(invocation.err()).startsWith("ringpoll: ").contains(cause).doesNotContain("\tat ");
    }
}

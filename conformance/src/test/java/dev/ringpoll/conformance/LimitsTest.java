package dev.ringpoll.conformance;

import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits and refusals that would spoil this JVM, so each runs a scenario of {@link LimitScenarios} in a child. */
class LimitsTest {
    private static final long USUAL_LOCKED_BYTES = 8 << 20;

    @ParameterizedTest
    @ValueSource(longs = {0, 64 * 1024})
    void withTooLittleLockedMemoryAutoWorksAndWhatIsRefusedNamesCauseAndCure(long bytes) throws Exception {
        Config.requireUring();
        ChildJvm.of(LimitScenarios.class, "short-of-locked-memory")
                .limit("memlock", bytes)
                .succeeds();
    }

    @Test
    void lockedMemoryForOneRingRefusesASecondUntilTheFirstIsClosed() throws Exception {
        Config.requireUring();
        ChildJvm.of(LimitScenarios.class, "one-ring")
                .limit("memlock", LimitScenarios.ONE_RING_BYTES)
                .succeeds();
    }

    @ParameterizedTest
    @CsvSource({"io_uring_setup, EPERM", "io_uring_setup, ENOSYS", "io_uring_enter, EPERM", "io_uring_register, ENOSYS"
    })
    void whereACallIsRefusedAutoUsesTheBestEpollAndUringNamesCauseAndCure(String call, String errno) throws Exception {
        if (!call.equals("io_uring_setup")) {
            Config.requireUring();
        }
        ChildJvm.of(LimitScenarios.class, "refused", call, errno)
                .limit("memlock", USUAL_LOCKED_BYTES)
                .succeeds();
    }

    @Test
    void whatTheKernelDoesNotTakeFromAHybridRingIsWithdrawnAndMadeByPlainCalls() throws Exception {
        Config.requireUring();
        ChildJvm.of(LimitScenarios.class, "refused-later").succeeds();
    }

    @Test
    void aSandboxThatRefusesToWaitInEpollStopsTheStart() throws Exception {
        ChildJvm.of(LimitScenarios.class, "epoll-refused").succeeds();
    }

    @Test
    void theRingsOf128ProcessorsFitTheUsualLockedMemory() throws Exception {
        Config.requireUring();
        assumeTrue(Libc.call("getpagesize") == 4096, "larger pages leave room for fewer processors");
        ChildJvm.of(LimitScenarios.class, "many-processors")
                .limit("memlock", USUAL_LOCKED_BYTES)
                .succeeds();
    }

    @Test
    void theDefaultAndEveryPolicyWorkOnTwoProcessorsWithinTheUsualLockedMemory() throws Exception {
        Config.requireUring();
        ChildJvm.of(LimitScenarios.class, "usual-locked-memory")
                .limit("memlock", USUAL_LOCKED_BYTES)
                .succeeds();
    }

    @Test
    void outOfDescriptorsAcceptNeitherSpinsNorLosesAClientAndServiceResumes() throws Exception {
        Config.requireUring();
        ChildJvm.of(LimitScenarios.class, "out-of-descriptors")
                .limit("nofile", 256)
                .succeeds();
    }

    @Test
    void fileCallsCompleteWhenTheRingMayStartNoWorkerThread() throws Exception {
        Config.requireUring();
        ChildJvm.of(LimitScenarios.class, "out-of-threads")
                .limit("memlock", USUAL_LOCKED_BYTES)
                .succeeds();
    }

    @EveryConfig
    void aRuntimeClosedDuringAnAcceptLeavesItsPortFreeAtTheFirstTry(Config config) throws Exception {
        config.assumeAvailable();
        String output = ChildJvm.of(LimitScenarios.class, "exit-in-accept", config.name())
                .succeeds();
        int port = Integer.parseInt(output.lines().toList().getLast());
        try (ServerSocketChannel next = ServerSocketChannel.open()) {
            next.setOption(SO_REUSEADDR, false).bind(new InetSocketAddress(RuntimeFixture.ANY_PORT.getAddress(), port));
        }
    }
}

package dev.ringpoll.jdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HookCheckTest {
    private static final Duration AMPLE = Duration.ofSeconds(30);
    private static final Duration SHORT = Duration.ofSeconds(1);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void thisJdkPassesFromAnInterruptedCallerWhoStaysInterrupted(boolean virtual) throws Exception {
        AtomicInteger tasks = new AtomicInteger();
        HookCheck check = withHook(scheduler -> VirtualThreads.factory(task -> {
            tasks.incrementAndGet();
            scheduler.execute(task);
        }));
        FutureTask<Boolean> stillInterrupted = new FutureTask<>(() -> {
            Thread.currentThread().interrupt();
            check.run(AMPLE);
            return Thread.interrupted();
        });
        (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(stillInterrupted);
        assertThat(stillInterrupted.get()).isTrue();
        assertThat(tasks).hasValue(3);
    }

    @ParameterizedTest
    @CsvSource({"1, starts", "2, yields", "3, is unparked"})
    void aHookThatLosesAThreadIsRefusedWithTheStep(int lost, String step) {
        AtomicInteger tasks = new AtomicInteger();
        HookCheck check = withHook(scheduler -> VirtualThreads.factory(task -> {
            if (tasks.incrementAndGet() != lost) {
                scheduler.execute(task);
            }
        }));
        assertRefused(check, SHORT, "a virtual thread that " + step + " did not run on its scheduler within 1000 ms");
    }

    @Test
    void aHookWhoseTasksDoNotRunTheThreadIsRefused() {
        HookCheck check = withHook(scheduler -> VirtualThreads.factory(_ -> scheduler.execute(() -> {})));
        assertRefused(check, AMPLE, "a virtual thread that starts does not run");
    }

    @Test
    void aHookThatBlocksIsRefusedInTime() {
        CompletableFuture<ThreadFactory> never = new CompletableFuture<>();
        try {
            assertRefused(withHook(_ -> never.join()), SHORT, "within 1000 ms");
        } finally {
            never.cancel(false);
        }
    }

    @Test
    void aWrongCarrierIsRefused() {
        HookCheck check = new HookCheck(VirtualThreads::factory, Thread::currentThread);
        assertRefused(check, AMPLE, "is given as VirtualThread");
    }

    @Test
    void whatTheVirtualThreadThrowsIsTheCause() {
        HookCheck check = new HookCheck(VirtualThreads::factory, () -> {
            throw new IllegalCallerException("not for you");
        });
        assertRefused(check, AMPLE, "IllegalCallerException: not for you");
    }

    @Test
    void aLackOfMemoryIsNotBlamedOnTheJdk() {
        OutOfMemoryError error = new OutOfMemoryError();
        HookCheck check = withHook(_ -> {
            throw error;
        });
        assertThatThrownBy(() -> check.run(AMPLE)).isSameAs(error);
    }

    private static HookCheck withHook(Function<Executor, ThreadFactory> hook) {
        return new HookCheck(hook, VirtualThreads::currentCarrier);
    }

    private static void assertRefused(HookCheck check, Duration timeout, String reason) {
        assertThatThrownBy(() -> check.run(timeout))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContainingAll("JDK " + Runtime.version(), reason);
    }
}

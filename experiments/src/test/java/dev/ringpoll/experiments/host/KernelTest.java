package dev.ringpoll.experiments.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class KernelTest {
    @Test
    void theVforkStallIsUninterruptibleAndLeavesNoChild() throws Exception {
        var folder = new CompletableFuture<Path>();
        var stall = new FutureTask<>(() -> {
            folder.complete(Path.of("/proc/thread-self").toRealPath());
            Kernel.sleepUninterruptibly(60_000_000_000L);
            return null;
        });
        List<ProcessHandle> others = ProcessHandle.current().children().toList();
        Thread.ofPlatform().daemon().start(stall);
        ProcessHandle child = await().until(
                        () -> ProcessHandle.current()
                                .children()
                                .filter(it -> !others.contains(it))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
        await().until(() -> Files.readString(folder.get().resolve("stat")).contains(") D "));

        child.destroyForcibly();
        stall.get();
        assertThat(Path.of("/proc/" + child.pid())).doesNotExist();
    }
}

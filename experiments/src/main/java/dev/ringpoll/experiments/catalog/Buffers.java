package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Claim.*;
import static dev.ringpoll.experiments.catalog.Claim.INFERRED;
import static dev.ringpoll.experiments.catalog.Contestant.*;
import static dev.ringpoll.experiments.catalog.Metric.*;

import java.util.List;

final class Buffers {
    private static final Contestant READINESS = withRingWrites("readiness");
    private static final Contestant CALLER = withRingWrites("caller");
    private static final Contestant REGISTERED = withRingWrites("registered");
    private static final Contestant PROVIDED = withRingWrites("provided");
    private static final Contestant MULTISHOT = withRingWrites("multishot");
    private static final List<Contestant> ALL = List.of(EPOLL, READINESS, CALLER, REGISTERED, PROVIDED, MULTISHOT);

    private Buffers() {}

    /** Every policy writes the same way, so that only the read side differs. */
    private static Contestant withRingWrites(String policy) {
        return policy(policy).with("writes=ring");
    }

    static Experiment declare(Profile profile) {
        List<Contestant> owners = profile.pick(List.of(EPOLL, CALLER, PROVIDED), ALL);
        Stage ownership = Stage.echo("ownership", "Plain read at saturation")
                .contestants(ALL)
                .twin(PROVIDED)
                .points(HEADLINE)
                .moreColumns(COPIES_PER_REQUEST, COUNT_FALLBACKS)
                .repeated(profile.pick(1, 4, 10));
        // Go could pin p and lend it to the kernel. On the JVM only native memory can be lent without a copy.
        Stage pinned = Stage.echo("pinned", "Plain read into native memory, which the kernel can hold")
                .contestants(EPOLL, CALLER, MULTISHOT)
                .points(HEADLINE + " api=native")
                .moreColumns(COPIES_PER_REQUEST)
                .repeated(profile.pick(0, 1, 10));
        Stage latency = Stage.echo("latency", "Plain read at equal offered rates")
                .contestants(owners)
                .points(HEADLINE + profile.pick(" load-percent=50", " load-percent=25,50,80"))
                .openLoop(ownership)
                .repeated(profile.pick(1, 1, 2));
        Stage payloads = Stage.echo("payloads", "Plain read with larger messages")
                .contestants(owners)
                .points("connections=256 payload=" + profile.pick("16384", "1024,16384,65536"))
                .moreColumns(COPIES_PER_REQUEST, COUNT_FALLBACKS)
                .repeated(profile.pick(0, 1, 2));
        Stage idle = Stage.echo("idle", "Memory held when connections are idle, callers' buffers included")
                .contestants(EPOLL, CALLER, PROVIDED)
                .points("connections=2000 payload=128 active-percent=1,10,100 read-buffer="
                        + profile.pick("4096", "4096,32768"))
                .columns(SERVER_CPU_US, HELD_BYTES_PER_CONNECTION, HEAP_BYTES, CALLER_BUFFER_BYTES)
                .moreColumns(NATIVE_BUFFER_BYTES, SOCKET_QUEUE_BYTES)
                .plots(Plot.bars(HELD_BYTES_PER_CONNECTION), Plot.bars(SERVER_CPU_US))
                .repeated(profile.pick(1, 1, 2));
        Stage otherApis = Stage.echo("other-apis", "Apart from plain read: leases and native memory")
                .contestants(profile.pick(List.of(PROVIDED, MULTISHOT), ALL))
                .points(profile.pick(
                        HEADLINE + " api=lease", "connections=256 payload=128,16384 api=heap,native,lease"))
                .moreColumns(COPIES_PER_REQUEST)
                .repeated(profile.grid());
        return new Experiment(
                "buffers",
                "Who should own the buffer while a blocking read waits?",
                List.of(ownership, pinned, latency, payloads, idle, otherApis),
                List.of(
                        Claim.refutedBy(
                                "A blocking read maps only to polling: receives that the ring completes cannot match it",
                                THREAD_2024,
                                COST_MARGIN,
                                ownership
                                        .ratio(SERVER_CPU_US, MULTISHOT, READINESS)
                                        .atMost(1 + COST_MARGIN)),
                        Claim.refutedBy(
                                "Without reading ahead, one receive request for each read cannot match polling",
                                INFERRED,
                                COST_MARGIN,
                                ownership
                                        .ratio(SERVER_CPU_US, CALLER, READINESS)
                                        .atMost(1 + COST_MARGIN)),
                        Claim.of(
                                "The gain over epoll needs kernel-managed buffers",
                                THREAD_2024,
                                COST_MARGIN,
                                ownership.ratio(SERVER_CPU_US, CALLER, EPOLL).atLeast(1 / (1 + COST_MARGIN)),
                                ownership.ratio(SERVER_CPU_US, PROVIDED, EPOLL).lower()),
                        Claim.of(
                                "Registered buffers cost less CPU than the caller's own",
                                OURS,
                                COST_MARGIN,
                                ownership
                                        .ratio(SERVER_CPU_US, REGISTERED, CALLER)
                                        .lower()),
                        Claim.of(
                                "Reading ahead with multishot costs less CPU than one receive a read",
                                OURS,
                                COST_MARGIN,
                                ownership
                                        .ratio(SERVER_CPU_US, MULTISHOT, PROVIDED)
                                        .lower())),
                List.of());
    }
}

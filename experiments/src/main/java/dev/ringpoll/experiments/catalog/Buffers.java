package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.*;
import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Contestants.*;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.JDK;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.model.Claim.*;
import static dev.ringpoll.experiments.model.Metric.*;
import static dev.ringpoll.experiments.model.Metric.HELD_BYTES_PER_CONNECTION;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;
import java.util.stream.Stream;

final class Buffers {
    private static final Contestant READINESS = onEqualTerms("readiness");
    private static final Contestant CALLER = onEqualTerms("caller");
    private static final Contestant REGISTERED = onEqualTerms("registered");
    private static final Contestant PROVIDED = onEqualTerms("provided");
    private static final Contestant MULTISHOT = onEqualTerms("multishot");
    private static final List<Contestant> ALL = List.of(EPOLL, READINESS, CALLER, REGISTERED, PROVIDED, MULTISHOT);

    private Buffers() {}

    static Experiment declare(Profile profile) {
        Stage ownership = Stage.echo("ownership", "Plain read at saturation")
                .contestants(ALL)
                .contestants(profile.pick(List.of(), List.of(PROVIDED.twin())))
                .points(HEADLINE)
                .moreColumns(COPIES_PER_REQUEST, PARKS_PER_REQUEST, COUNT_FALLBACKS)
                .repeated(profile.primary());
        Stage payloads = Stage.echo("payloads", "Plain read with larger messages")
                .contestants(ALL)
                .points("connections=256 payload=16384,65536")
                .moreColumns(COPIES_PER_REQUEST, PARKS_PER_REQUEST, COUNT_FALLBACKS)
                .repeated(profile.pick(0, 0, 2));
        Stage latency = Stage.echo("latency", "Plain read at an equal offered rate")
                .contestants(profile.pick(List.of(CALLER, PROVIDED), ALL))
                .points(PACED)
                .openLoop()
                .repeated(profile.secondary());
        // Go could pin p and lend it to the kernel. On the JVM only native memory can be lent without a copy.
        Stage pinned = Stage.echo("pinned", "Plain read into native memory, which the kernel can hold")
                .contestants(EPOLL, CALLER, MULTISHOT)
                .points(HEADLINE + " api=native")
                .moreColumns(COPIES_PER_REQUEST)
                .repeated(profile.secondary());
        Stage leases = Stage.echo("leases", "Leases of the pool's buffers, in place of a copy")
                .contestants(PROVIDED, MULTISHOT)
                .points("connections=256 payload=128,16384 api=lease")
                .moreColumns(COPIES_PER_REQUEST)
                .repeated(profile.pick(1, 0, 2));
        Stage slots = Stage.echo("slots", "Registered buffers in size classes, and of one size in 4 or 32 MiB")
                .contestants(PROVIDED, REGISTERED)
                .contestants(
                        slots("4k-in-4m", 1024, 4096), slots("64k-in-4m", 64, 65_536), slots("64k-in-32m", 512, 65_536))
                .points("connections=256 payload=128,16384,65536 api=heap,lease")
                .moreColumns(COUNT_FALLBACKS, NATIVE_BUFFER_BYTES, RSS_BYTES)
                .repeated(profile.pick(1, 0, 1));
        // A user's processes share the limit, so the baseline is one that locks nothing.
        Stage locked = Stage.echo("locked", "Registered buffers in size classes, under a limit on locked memory")
                .contestants(EPOLL, REGISTERED)
                .points("connections=256 payload=16384,65536 locked-memory=2m,8m")
                .moreColumns(COUNT_FALLBACKS, NATIVE_BUFFER_BYTES, RSS_BYTES)
                .repeated(profile.pick(1, 0, 1));
        Stage idle = Stage.echo("idle", "Memory held when connections are idle, callers' buffers included")
                .contestants(EPOLL, CALLER, PROVIDED)
                .points("connections=2000 payload=128 active-percent=1,10 read-buffer=4096,32768")
                .columns(SERVER_CPU_US, HELD_BYTES_PER_CONNECTION, HEAP_BYTES, CALLER_BUFFER_BYTES)
                .moreColumns(NATIVE_BUFFER_BYTES, SOCKET_QUEUE_BYTES)
                .plots(Plot.bars(HELD_BYTES_PER_CONNECTION), Plot.bars(SERVER_CPU_US))
                .repeated(profile.pick(1, 0, 2));
        Stage screening = screening(profile);
        Contestant best = Contestant.bestOf("best", screening);
        Stage fresh = Stage.echo("fresh", "The default against the best named setting, in fresh runs")
                .contestants(best, URING)
                .points(screening.points().stream().map(Settings::toString).toList())
                .repeated(profile.primary());
        return new Experiment(
                "buffers",
                "Who should own the buffer while a blocking read waits?",
                List.of(
                        ownership,
                        payloads,
                        latency,
                        pinned,
                        leases,
                        slots,
                        locked,
                        idle,
                        screening,
                        fresh,
                        writes(profile)),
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
                                        .lower()),
                        Claim.refutedBy(
                                "No one buffer policy and size is near the best for every program",
                                INFERRED,
                                COST_MARGIN,
                                fresh.ratio(SERVER_CPU_US, URING, best).atMost(1 + COST_MARGIN))));
    }

    private static Contestant slots(String name, int buffers, int bytes) {
        return REGISTERED.variant("registered-" + name, "pool-buffers=" + buffers + " buffer-bytes=" + bytes);
    }

    private static Stage writes(Profile profile) {
        return Stage.echo("writes", "Who owns the buffer of a write: replies in pieces, large, and to many connections")
                .contestants(JDK, Contestants.GO, EPOLL_BEST, EPOLL_BEST.variant("epoll-behind", "write-behind=true"))
                .contestants(
                        URING.variant("uring-direct", "writes=direct"),
                        URING.variant("uring-ring", "writes=ring"),
                        URING.variant("uring-behind", "write-behind=true"),
                        URING.variant("uring-by-hand", "gather-reply=true"))
                .points(
                        HEADLINE + " reply=1024 reply-writes=1,2,8",
                        HEADLINE + " reply=20480",
                        HEADLINE + " reply=128 fan-out=64")
                .repeated(profile.secondary());
    }

    private static Stage screening(Profile profile) {
        String deep = "sq-entries=4096 cq-entries=16384 pool-buffers=4096 buffer-bytes=4096";
        List<Contestant> resized = List.of(
                policy("multishot").variant("multishot-deep", deep),
                policy("provided").variant("provided-wide", "pool-buffers=256 buffer-bytes=65536"));
        return Stage.echo("screening", "The named policies and sizes, to pick the best at each point")
                .contestants(Stream.of("readiness", "caller", "registered", "provided", "multishot")
                        .map(Contestants::policy)
                        .toList())
                .contestants(profile.pick(List.of(), resized))
                .points(profile.pick(
                        List.of(HEADLINE),
                        List.of(HEADLINE, "connections=1,9000 payload=64", "connections=256 payload=16384")))
                .repeated(1);
    }
}

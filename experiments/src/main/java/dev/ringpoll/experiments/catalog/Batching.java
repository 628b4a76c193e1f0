package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Catalog.PACED;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL_BEHIND;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL_BEST;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.catalog.Contestants.URING_BEHIND;
import static dev.ringpoll.experiments.catalog.Contestants.onEqualTerms;
import static dev.ringpoll.experiments.catalog.Contestants.policy;
import static dev.ringpoll.experiments.model.Claim.COSTS_LESS;
import static dev.ringpoll.experiments.model.Claim.COST_MARGIN;
import static dev.ringpoll.experiments.model.Claim.OURS;
import static dev.ringpoll.experiments.model.Claim.TAIL_MARGIN;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_PASS;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;
import static dev.ringpoll.experiments.model.Metric.WINDOW_P50_US;
import static dev.ringpoll.experiments.model.Metric.WINDOW_P99_US;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;

final class Batching {
    private static final Contestant CALLER_AT_ONCE = submitting("caller", "at-once");
    private static final Contestant CALLER_PER_PASS = submitting("caller", "per-pass");
    private static final Contestant AT_ONCE = submitting("multishot", "at-once");
    private static final Contestant PER_PASS = submitting("multishot", "per-pass");
    private static final Contestant WHEN_IDLE = submitting("multishot", "when-idle");
    /** A read that finds nothing, a read and a write: what epoll pays for a request. */
    private static final Contestant THREE_CALLS = URING.variant("uring-3-calls", "buffers=readiness writes=direct");

    private static final Contestant ONE_CALL = URING.variant("uring-1-call", "writes=direct");

    private static final Contestant READINESS = policy("readiness");

    static final List<Contestant> VARIANTS = List.of(
            EPOLL,
            CALLER_AT_ONCE,
            CALLER_PER_PASS,
            AT_ONCE,
            PER_PASS,
            WHEN_IDLE,
            THREE_CALLS,
            ONE_CALL,
            READINESS,
            URING);

    private Batching() {}

    private static Contestant submitting(String policy, String mode) {
        return onEqualTerms(policy).variant(policy + "-" + mode, "submit=" + mode);
    }

    static Experiment declare(Profile profile) {
        Stage saturated = Stage.echo(
                        "saturated", "When to submit, who owns the buffer, and how many system calls a request")
                .contestants(VARIANTS)
                .twin(PER_PASS)
                .points(HEADLINE)
                .moreColumns(REQUESTS_PER_PASS)
                .repeated(profile.close());
        Stage broadcast = Stage.echo("broadcast", "One message to 64 sockets: a system call each, or one for all")
                .contestants(EPOLL_BEST, EPOLL_BEHIND, URING, URING_BEHIND)
                .points(HEADLINE + " reply=128 fan-out=64")
                .repeated(profile.close());
        Stage rates = Stage.echo("rates", "What waiting for a batch does to latency")
                .contestants(AT_ONCE, PER_PASS, WHEN_IDLE)
                .points(HEADLINE + " rate=50000,100000")
                .openLoop()
                .moreColumns(REQUESTS_PER_PASS)
                .repeated(profile.primary());
        Stage windows = Stage.echo("windows", "CPU against latency as the batch window grows")
                .contestants(EPOLL_BEST, URING)
                .points(PACED + " batch-window-us=0,50,200")
                .openLoop()
                .moreColumns(REQUESTS_PER_PASS)
                .plots(Plot.curve(SERVER_CPU_US, WINDOW_P50_US))
                .repeated(profile.pick(1, 1, 5));

        return new Experiment(
                "batching",
                "Does the gain need batched submission, kernel-managed buffers, or both?",
                List.of(saturated, broadcast, rates, windows),
                List.of(
                        Claim.refutedBy(
                                "A gain over Go's netpoller needs buffers that the kernel manages",
                                Comments.PAN,
                                COST_MARGIN,
                                saturated.ratio(SERVER_CPU_US, READINESS, EPOLL).atMost(COSTS_LESS)),
                        Claim.of(
                                "A gain over Go's netpoller needs batched submission",
                                Comments.PAN,
                                COST_MARGIN,
                                saturated.ratio(SERVER_CPU_US, AT_ONCE, EPOLL).atLeast(COSTS_LESS),
                                saturated.ratio(SERVER_CPU_US, PER_PASS, EPOLL).atMost(COSTS_LESS)),
                        Claim.of(
                                "Sending one message to many sockets in one batch saves no CPU",
                                Comments.FZAMBIA,
                                COST_MARGIN,
                                broadcast
                                        .ratio(SERVER_CPU_US, URING_BEHIND, EPOLL_BEST)
                                        .atLeast(COSTS_LESS)),
                        Claim.of(
                                "With the caller's buffer, batching alone saves CPU over Go's netpoller",
                                OURS,
                                COST_MARGIN,
                                saturated
                                        .ratio(SERVER_CPU_US, CALLER_PER_PASS, EPOLL)
                                        .atMost(COSTS_LESS)),
                        Claim.of(
                                "Made to pay epoll's three system calls a request, io_uring has no lead",
                                OURS,
                                COST_MARGIN,
                                saturated
                                        .ratio(SERVER_CPU_US, THREE_CALLS, EPOLL)
                                        .atLeast(COSTS_LESS)),
                        Claim.of(
                                "On io_uring, almost no system calls save CPU over one a request",
                                OURS,
                                COST_MARGIN,
                                saturated.ratio(SERVER_CPU_US, URING, ONE_CALL).atMost(COSTS_LESS)),
                        Claim.of(
                                "Batched submission hurts tail latency",
                                Source.of("OpenJDK Loom's notes on io_uring"),
                                TAIL_MARGIN,
                                rates.ratio(WINDOW_P99_US, PER_PASS, AT_ONCE)
                                        .at("rate=50000")
                                        .atLeast(1 + TAIL_MARGIN))));
    }
}

package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Catalog.PACED;
import static dev.ringpoll.experiments.catalog.Contestants.C_EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.C_URING;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL_BEST;
import static dev.ringpoll.experiments.catalog.Contestants.GO;
import static dev.ringpoll.experiments.catalog.Contestants.HYBRID;
import static dev.ringpoll.experiments.catalog.Contestants.JDK;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.model.Claim.COSTS_LESS;
import static dev.ringpoll.experiments.model.Claim.COST_MARGIN;
import static dev.ringpoll.experiments.model.Claim.OURS;
import static dev.ringpoll.experiments.model.Claim.TAIL_MARGIN;
import static dev.ringpoll.experiments.model.Metric.COPY_US;
import static dev.ringpoll.experiments.model.Metric.DOWNCALL_US;
import static dev.ringpoll.experiments.model.Metric.KERNEL_ENTRY_US;
import static dev.ringpoll.experiments.model.Metric.KERNEL_POLLER_US;
import static dev.ringpoll.experiments.model.Metric.KERNEL_SWITCH_US;
import static dev.ringpoll.experiments.model.Metric.KERNEL_US;
import static dev.ringpoll.experiments.model.Metric.OTHER_USER_US;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_PASS;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_S;
import static dev.ringpoll.experiments.model.Metric.SCHEDULER_US;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;
import static dev.ringpoll.experiments.model.Metric.SYSCALLS_PER_REQUEST;
import static dev.ringpoll.experiments.model.Metric.WINDOW_P99_US;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;

/** The central experiment: the two interfaces and the peers, from idle to overload. */
public final class Backends {
    /** The stage that sweeps the offered rate. */
    public static final String RATES = "rates";

    private static final List<Contestant> OWN = List.of(JDK, EPOLL, EPOLL_BEST, HYBRID, URING);

    private Backends() {}

    static Experiment declare(Profile profile) {
        Stage headline = Stage.echo("headline", "Cost at saturation")
                .contestants(OWN)
                .contestants(profile.pick(Contestants.PEERS, List.of(), Contestants.PEERS))
                .contestants(profile.pick(List.of(), List.of(URING.twin())))
                .points(HEADLINE)
                .moreColumns(REQUESTS_PER_PASS)
                .repeated(profile.headline());
        Stage syscalls = syscalls("System calls, counted apart since tracing costs CPU")
                .contestants(EPOLL, EPOLL_BEST, HYBRID, URING)
                .repeated(profile.pick(1, 2, 5));
        Stage steps = Stage.echo("steps", "From Go's netpoller to the default, one step at a time")
                .contestants(
                        EPOLL,
                        EPOLL_BEST.variant("epoll-ungrouped", "group-writes=false"),
                        EPOLL_BEST,
                        HYBRID.variant("hybrid-writes", "ring-reads=false"),
                        HYBRID)
                .points(HEADLINE)
                .moreColumns(REQUESTS_PER_PASS)
                .repeated(profile.figure());
        Stage rates = paced(RATES, "Equal offered rates, from idle to overload")
                .contestants(EPOLL_BEST, HYBRID, URING)
                .contestants(profile.pick(List.of(), List.of(EPOLL, JDK)))
                .contestants(profile.pick(List.of(), Contestants.NEAREST_PEERS))
                .points(HEADLINE + " rate="
                        + profile.pick("10000,50000,100000,200000", "2000,10000,50000,100000,150000,200000,300000"))
                .plots(
                        Plot.relativeBySetting(SERVER_CPU_US, Setting.RATE),
                        Plot.curve(SERVER_CPU_US, REQUESTS_PER_S),
                        Plot.curve(WINDOW_P99_US, REQUESTS_PER_S))
                .repeated(profile.primary());
        Stage bursts = paced("bursts", "One rate, in ever larger bursts")
                .contestants(EPOLL_BEST, HYBRID, URING, C_EPOLL, C_URING)
                .points(PACED + " burst=4,32,256")
                .plots(
                        Plot.relativeBySetting(SERVER_CPU_US, Setting.BURST),
                        Plot.bySetting(WINDOW_P99_US, Setting.BURST))
                .repeated(profile.figure());
        Stage shapes = Stage.echo("shapes", "Other shapes of traffic")
                .contestants(EPOLL_BEST, HYBRID, URING)
                .contestants(profile.pick(List.of(), Contestants.NETTY))
                .contestants(GO)
                .points(
                        "connections=1,4096 payload=128",
                        "connections=256 payload=16384",
                        "connections=16 payload=65536 depth=8",
                        HEADLINE + " requests-per-connection=1")
                .repeated(profile.figure());
        Stage split = profiled("split", "Where the CPU goes, profiled apart since sampling costs CPU")
                .contestants(OWN)
                .contestants(Contestants.NEAREST_PEERS)
                .points(HEADLINE + " profile-cpu=true")
                .repeated(profile.figure());
        Stage stacks = Stage.echo(
                        "stacks", "Whole stacks of the JVMs, at the price of slower switches between virtual threads")
                .contestants(OWN)
                .contestants(Contestants.NETTY_EPOLL, Contestants.NETTY_URING)
                .points(HEADLINE + " profile-cpu=true frame-pointers=true")
                .columns(SERVER_CPU_US, SCHEDULER_US)
                .plots()
                .repeated(profile.pick(0, 0, 1));
        return new Experiment(
                "backends",
                "At what load does io_uring cost less than epoll, and how do both compare with other runtimes?",
                List.of(headline, syscalls, steps, rates, bursts, shapes, split, stacks),
                List.of(
                        Claim.of(
                                "io_uring can cut the system calls of network reads",
                                Comments.TAYLOR_2019,
                                COST_MARGIN,
                                syscalls.ratio(SYSCALLS_PER_REQUEST, URING, EPOLL)
                                        .lower()),
                        Claim.of(
                                "io_uring saves CPU over the strongest epoll at saturation",
                                OURS,
                                COST_MARGIN,
                                headline.ratio(SERVER_CPU_US, URING, EPOLL_BEST).atMost(COSTS_LESS)),
                        Claim.of(
                                "io_uring saves CPU over our port of Go's netpoller at saturation",
                                OURS,
                                COST_MARGIN,
                                headline.ratio(SERVER_CPU_US, URING, EPOLL).atMost(COSTS_LESS)),
                        Claim.of(
                                "io_uring saves CPU over the strongest epoll below saturation",
                                OURS,
                                COST_MARGIN,
                                rates.ratio(SERVER_CPU_US, URING, EPOLL_BEST)
                                        .at("rate=50000")
                                        .atMost(COSTS_LESS)),
                        Claim.of(
                                "io_uring cuts tail latency below saturation",
                                OURS,
                                TAIL_MARGIN,
                                rates.ratio(WINDOW_P99_US, URING, EPOLL_BEST)
                                        .at("rate=50000")
                                        .atMost(1 / (1 + TAIL_MARGIN)))));
    }

    static Stage.Builder syscalls(String title) {
        return Stage.echo("syscalls", title)
                .points(HEADLINE + " count-syscalls=true")
                .columns(SYSCALLS_PER_REQUEST, REQUESTS_PER_PASS)
                .plots(Plot.bars(SYSCALLS_PER_REQUEST));
    }

    static Stage.Builder profiled(String name, String title) {
        return Stage.echo(name, title)
                .columns(SERVER_CPU_US, KERNEL_US, KERNEL_ENTRY_US, KERNEL_POLLER_US, KERNEL_SWITCH_US)
                .moreColumns(DOWNCALL_US, SCHEDULER_US, COPY_US, OTHER_USER_US)
                .plots();
    }

    private static Stage.Builder paced(String name, String title) {
        return Stage.echo(name, title).openLoop().moreColumns(REQUESTS_PER_PASS);
    }
}

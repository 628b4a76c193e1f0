package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL_BEST;
import static dev.ringpoll.experiments.catalog.Contestants.HYBRID;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.catalog.Contestants.policy;
import static dev.ringpoll.experiments.model.Metric.ADDED_SYSCALL_NS;
import static dev.ringpoll.experiments.model.Metric.PARKS_PER_REQUEST;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_PASS;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;

/** The runs that the cost model is fitted to, and those that test it. No point is in two of these stages. */
public final class Costs {
    public static final String NAME = "model";
    public static final String FIT = "fit";
    public static final String TEST = "test";
    public static final String SLOW_SYSCALLS = "slow-syscalls";

    private static final List<String> FEW_FITTING_POINTS = List.of(
            "connections=1,64,2048 payload=128",
            "connections=16,512 payload=128 rate=3000,40000",
            "connections=512 payload=128 rate=50000 burst=64",
            "connections=64 payload=4096,32768");

    private static final List<String> FITTING_POINTS = List.of(
            "connections=1,16,64,512,4096 payload=128",
            "connections=16,512,4096 payload=128 rate=3000,40000,120000",
            "connections=512 payload=128 rate=50000 burst=8,64",
            "connections=64 payload=1024,4096,32768",
            "connections=256 payload=16384 rate=15000",
            "connections=256 payload=128 reply=16384 rate=20000",
            "connections=1024 payload=2048 rate=30000 burst=16");

    private static final List<String> TESTING_POINTS = List.of(
            "connections=100 payload=300 rate=20000",
            "connections=50 payload=1500 reply=6000 work-us=5 rate=25000",
            "connections=1500 payload=100",
            "connections=3000 payload=512 rate=70000",
            "connections=700 payload=200 rate=80000 burst=20",
            "connections=128 payload=8192",
            "connections=2000 payload=256 work-us=20 rate=5000 burst=4");

    private Costs() {}

    static Experiment declare(Profile profile) {
        List<Contestant> otherPools = profile.pick(List.of(), List.of(policy("provided"), policy("registered")));
        // A regression learns more from another point than from a repetition.
        Stage fit = stage(FIT, "The runs that the prices are fitted to")
                .contestants(EPOLL, EPOLL_BEST, HYBRID, policy("readiness"), policy("multishot"), policy("caller"))
                .contestants(otherPools)
                .points(profile.pick(FEW_FITTING_POINTS, FITTING_POINTS))
                .repeated(1);
        Stage test = stage(TEST, "Other workloads, which test the model")
                .contestants(EPOLL, EPOLL_BEST, HYBRID, URING, policy("caller"))
                .contestants(otherPools)
                .points(TESTING_POINTS.subList(0, profile.pick(3, TESTING_POINTS.size())))
                .repeated(profile.pick(1, 1, 5));
        Stage slow = stage(SLOW_SYSCALLS, "One price changed from outside: a seccomp filter slows every system call")
                .contestants(EPOLL, EPOLL_BEST, HYBRID, URING)
                .points(
                        "connections=200 payload=128 slow-syscalls-ns=" + profile.pick("1500", "300,1500"),
                        "connections=200 payload=128 rate=40000 slow-syscalls-ns=" + profile.pick("1500", "300,1500"))
                .moreColumns(ADDED_SYSCALL_NS)
                .repeated(profile.pick(1, 1, 5));
        return new Experiment(
                NAME, "Can the CPU of a request be predicted from the workload?", List.of(test, slow, fit), List.of());
    }

    private static Stage.Builder stage(String name, String title) {
        return Stage.echo(name, title).moreColumns(REQUESTS_PER_PASS, PARKS_PER_REQUEST);
    }
}

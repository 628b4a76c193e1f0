package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.model.Metric.*;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Workload;
import java.util.List;
import java.util.stream.Stream;

final class Micro {
    private static final String[] CALLS = {
        "call=heap-buffer,lease payload=200,1048576",
        "call=segment,socket,platform-thread,unix,pipe,udp,connect,start,hand-off,sleep payload=200",
        "call=direct-buffer payload=49152",
        "call=file-read,file-write payload=4096"
    };

    private Micro() {}

    static Experiment declare(Profile profile) {
        Stage parking = stage("parking", "A round trip through a socket, and one of bare parks")
                .contestants(calling("quickStep", "jdk", "epoll", "uring"))
                .points("call=heap-buffer,park,ready-read payload=128")
                .repeated(profile.pick(1, 1, 2));
        Stage deadlines = stage("deadlines", "Moving a deadline, with the reading of the clock")
                .contestants(calling("quickStep", "epoll", "uring"))
                .points("call=move-deadline payload=128")
                .repeated(profile.secondary());
        Stage pool = stage("pool", "The pool, and what a lease's safety costs")
                .contestants(
                        benchmark("acquire-release", "PoolBench.acquireRelease"),
                        benchmark("unchecked-view", "PoolBench.uncheckedView"),
                        benchmark("lease", "PoolBench.lease"),
                        benchmark("lease-segment", "PoolBench.leaseSegment"))
                .repeated(profile.grid());
        Stage downcalls = stage("downcalls", "A system call through a downcall")
                .contestants(
                        benchmark("ordinary", "DowncallBench.ordinary"),
                        benchmark("critical", "DowncallBench.critical"))
                .repeated(profile.grid());
        Stage batches = stage("batches", "A batch of no-ops through the ring")
                .contestants(benchmark("no-op-batch", "NoOpBench.batch"))
                .points("size=" + profile.pick("1,32", "1,4,32,256"))
                .repeated(profile.grid());
        Stage interfaces = stage("interfaces", "Every kind of call beside the JDK's, with both ends on one processor")
                .contestants(calling("step", "jdk", "epoll", "uring"))
                .points(profile.pick(new String[] {"call=udp payload=200"}, CALLS, CALLS))
                .repeated(1);
        return new Experiment(
                "micro",
                "What does each step cost?",
                List.of(parking, deadlines, interfaces, pool, downcalls, batches),
                List.of());
    }

    private static Stage.Builder stage(String name, String title) {
        return Stage.of(Workload.MICRO, name, title)
                .columns(NS_PER_OP, ALLOCATED_BYTES_PER_OP)
                .plots(Plot.bars(NS_PER_OP));
    }

    private static Contestant benchmark(String name, String method) {
        return Contestant.of(name, "benchmark=" + method);
    }

    private static List<Contestant> calling(String method, String... backends) {
        return Stream.of(backends)
                .map(backend -> benchmark(backend, "CallBench." + method).with("backend=" + backend))
                .toList();
    }
}

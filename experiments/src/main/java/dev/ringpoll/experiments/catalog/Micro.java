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
    private static final Contestant ECHO_EPOLL = on("epoll", "parking-echo", "IoBench.parkingEcho");
    private static final Contestant ECHO_URING = on("uring", "parking-echo", "IoBench.parkingEcho");
    private static final Contestant PARK_EPOLL = on("epoll", "bare-park", "ParkBench.barePark");
    private static final Contestant PARK_URING = on("uring", "bare-park", "ParkBench.barePark");

    private static final String[] CALLS = {
        "call=heap-buffer,lease payload=200,1048576",
        "call=segment,socket,platform-thread,unix,pipe,udp,connect,start,hand-off,sleep payload=200",
        "call=direct-buffer payload=49152",
        "call=file-read,file-write payload=4096"
    };

    private Micro() {}

    static Experiment declare(Profile profile) {
        Stage parkingUring = stage("parking-uring", "A read that parks and a write, against a bare park: io_uring")
                .contestants(ECHO_URING, PARK_URING)
                .contestants(profile.pick(List.of(), List.of(PARK_URING.twin())))
                .repeated(profile.pick(1, 3, 3));
        Stage parkingEpoll = stage("parking-epoll", "The same on epoll")
                .contestants(ECHO_EPOLL, PARK_EPOLL)
                .repeated(profile.pick(0, 3, 3));
        Stage jdkPark = stage("jdk-park", "A park on the JDK's scheduler")
                .contestants(benchmark("jdk-park", "ParkBench.jdkPark"))
                .repeated(profile.pick(0, 1, 2));
        Stage calls = stage("calls", "Calls on a descriptor")
                .contestants(Stream.of("epoll", "uring")
                        .flatMap(backend -> Stream.of(
                                on(backend, "ready-read", "IoBench.readyRead"),
                                on(backend, "lease-echo", "IoBench.leaseEcho"),
                                on(backend, "move-deadline", "IoBench.moveDeadline")))
                        .limit(profile.pick(3, 6, 6))
                        .toList())
                .repeated(profile.grid());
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
                .contestants(Stream.of("jdk", "epoll", "uring")
                        .map(backend -> benchmark(backend, "CallBench.step").with("backend=" + backend))
                        .toList())
                .points(profile.pick(new String[] {"call=udp payload=200"}, CALLS, CALLS))
                .repeated(profile.grid());
        return new Experiment(
                "micro",
                "What does each step cost?",
                List.of(parkingUring, parkingEpoll, jdkPark, calls, interfaces, pool, downcalls, batches),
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

    private static Contestant on(String backend, String name, String method) {
        return benchmark(name + "-" + backend, method).with("backend=" + backend);
    }
}

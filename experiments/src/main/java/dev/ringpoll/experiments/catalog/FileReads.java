package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.HYBRID;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.model.Claim.COST_MARGIN;
import static dev.ringpoll.experiments.model.Metric.KERNEL_WORKERS;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;
import static dev.ringpoll.experiments.model.Metric.THREADS;

import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Workload;
import java.util.List;

final class FileReads {
    private static final List<Contestant> ALL = List.of(
            Contestants.JDK, Contestants.PLATFORM_THREADS, EPOLL, HYBRID, URING, Contestants.GO, Contestants.FIO);
    private static final String DEEP = "payload=4096 direct=true depth=64";

    private FileReads() {}

    static Experiment declare(Profile profile) {
        Stage deep = stage("deep", "Random reads past the page cache, 64 at once")
                .contestants(ALL)
                .contestants(URING.variant("uring-unchecked", "unchecked=true"))
                .twin(URING)
                .points(DEEP)
                .repeated(profile.primary());
        Stage depths = stage("depths", "Other depths, and cached reads")
                .contestants(profile.pick(List.of(Contestants.PLATFORM_THREADS, EPOLL, HYBRID, URING), ALL))
                .points("payload=4096 direct=false depth=1,64", "payload=4096 direct=true depth=1,8")
                .repeated(profile.pick(1, 1, 5));
        return new Experiment(
                "files",
                "Does io_uring read files with less CPU and fewer threads than blocking calls?",
                List.of(deep, depths),
                List.of(
                        Claim.of(
                                "Files are the place to begin: there a ring saves CPU over blocking calls",
                                Comments.ACLN0,
                                COST_MARGIN,
                                deep.ratio(SERVER_CPU_US, URING, EPOLL).lower()),
                        Claim.of(
                                "io_uring can cut the number of threads that do file I/O",
                                Comments.TAYLOR_2019,
                                COST_MARGIN,
                                deep.ratio(THREADS, URING, EPOLL).lower())));
    }

    private static Stage.Builder stage(String name, String title) {
        return Stage.of(Workload.FILES, name, title)
                .moreColumns(THREADS, KERNEL_WORKERS)
                .plots(Plot.bars(SERVER_CPU_US), Plot.bars(THREADS));
    }
}

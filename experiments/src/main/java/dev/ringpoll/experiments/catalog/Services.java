package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Contestants.EPOLL_BEST;
import static dev.ringpoll.experiments.catalog.Contestants.HYBRID;
import static dev.ringpoll.experiments.catalog.Contestants.JDK;
import static dev.ringpoll.experiments.catalog.Contestants.PLATFORM_THREADS;
import static dev.ringpoll.experiments.model.Metric.FAILED_REQUESTS;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_S;
import static dev.ringpoll.experiments.model.Metric.RSS_BYTES;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;
import static dev.ringpoll.experiments.model.Metric.WINDOW_P99_US;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;
import java.util.stream.Stream;

/** The stages of {@link Applications} that run whole services, with and without the agent. */
final class Services {
    private static final Contestant NEWEST_JDK = JDK.variant("jdk-newest", "newest-jdk=true");
    private static final Contestant HYBRID_THREADS = HYBRID.variant("hybrid-threads", "platform-threads=true");

    private Services() {}

    static List<Stage> stages(Profile profile) {
        return Stream.concat(
                        saturatedAndLight(
                                "services",
                                "Services on virtual threads",
                                List.of(JDK, PLATFORM_THREADS, NEWEST_JDK, EPOLL_BEST, HYBRID),
                                List.of(
                                        "service=helidon,spring http=/redis/7,/hello/7",
                                        "service=tomcat http=/hello/7"),
                                profile.pick(1, 1, 3)),
                        saturatedAndLight(
                                "more-services",
                                "Other servers and clients",
                                List.of(JDK, PLATFORM_THREADS, NEWEST_JDK, EPOLL_BEST, HYBRID, HYBRID_THREADS),
                                List.of(
                                        "service=jetty,netty,jdk http=/hello/7",
                                        "service=spring http=/postgres/7",
                                        "service=helidon http=/http/hello/7,/okhttp/hello/7,/grpc/hello/7,/websocket/hello/7"),
                                profile.pick(0, 0, 1)))
                .toList();
    }

    private static Stream<Stage> saturatedAndLight(
            String name, String title, List<Contestant> contestants, List<String> points, int repetitions) {
        Stage saturated = Stage.echo(name, title)
                .contestants(contestants)
                .points(with(points, "connections=128"))
                .columns(SERVER_CPU_US, REQUESTS_PER_S, WINDOW_P99_US, FAILED_REQUESTS, RSS_BYTES)
                .repeated(repetitions);
        Stage light = Stage.echo(name + "-light", title + ", at a quarter of their capacity")
                .contestants(contestants)
                .points(with(points, "connections=128 load-percent=25"))
                .openLoop(saturated)
                .repeated(repetitions);
        return Stream.of(saturated, light);
    }

    private static List<String> with(List<String> points, String load) {
        return points.stream().map(point -> point + " " + load).toList();
    }
}

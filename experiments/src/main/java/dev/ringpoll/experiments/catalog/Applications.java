package dev.ringpoll.experiments.catalog;

import static dev.ringpoll.experiments.catalog.Catalog.HEADLINE;
import static dev.ringpoll.experiments.catalog.Contestants.EPOLL;
import static dev.ringpoll.experiments.catalog.Contestants.HYBRID;
import static dev.ringpoll.experiments.catalog.Contestants.JDK;
import static dev.ringpoll.experiments.catalog.Contestants.URING;
import static dev.ringpoll.experiments.model.Metric.CLIENT_CPU_US;
import static dev.ringpoll.experiments.model.Metric.MACHINE_CPU_US;
import static dev.ringpoll.experiments.model.Metric.P50_US;
import static dev.ringpoll.experiments.model.Metric.P999_US;
import static dev.ringpoll.experiments.model.Metric.P99_US;
import static dev.ringpoll.experiments.model.Metric.REQUESTS_PER_S;
import static dev.ringpoll.experiments.model.Metric.SERVER_CPU_US;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Plot;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Workload;
import java.util.List;
import java.util.stream.Stream;

final class Applications {
    private static final List<Contestant> ALL = List.of(JDK, EPOLL, HYBRID, URING);
    private static final Contestant EPOLL_SOCKET = EPOLL.variant("epoll-socket", "api=socket");
    private static final Contestant URING_SOCKET = URING.variant("uring-socket", "api=socket");

    static final String HTTPCORE = "application=httpcore connections=256";
    static final String TLS = "application=tls connections=64";
    static final String JEDIS = "application=jedis connections=64";
    static final String PGJDBC = "application=pgjdbc connections=64";

    private Applications() {}

    static Experiment declare(Profile profile) {
        int repetitions = profile.primary();
        Stage echo = Stage.echo("echo", "Echo through FD and through the java.net adapters")
                .contestants(JDK, EPOLL, EPOLL_SOCKET, URING, URING_SOCKET)
                .points(HEADLINE)
                .repeated(repetitions);
        Stage httpCore = saturated("httpcore", "Apache HttpCore's classic server", HTTPCORE, SERVER_CPU_US)
                .contestants(ALL)
                .twin(URING)
                .repeated(repetitions);
        Stage tls = saturated("tls", "Echo behind JSSE", TLS, SERVER_CPU_US)
                .contestants(ALL)
                .repeated(repetitions);
        Stage jedis = saturated("jedis", "Jedis against Redis", JEDIS, CLIENT_CPU_US)
                .contestants(ALL)
                .repeated(repetitions);
        Stage pgjdbc = saturated("pgjdbc", "pgjdbc against PostgreSQL", PGJDBC, CLIENT_CPU_US)
                .contestants(ALL)
                .repeated(repetitions);
        Stream<Stage> libraries = Stream.of(
                echo,
                httpCore,
                tls,
                jedis,
                pgjdbc,
                latency(httpCore, HTTPCORE).repeated(1),
                latency(jedis, JEDIS).repeated(profile.pick(0, 1, 1)),
                latency(pgjdbc, PGJDBC).repeated(profile.pick(0, 1, 1)));
        return new Experiment(
                "applications",
                "How much of the echo server's gain is left in other people's libraries and services?",
                Stream.concat(libraries, Services.stages(profile).stream()).toList(),
                List.of());
    }

    static Stage.Builder saturated(String name, String title, String point, Metric cost) {
        return Stage.of(Workload.APPLICATION, name, title)
                .points(point)
                .columns(cost, MACHINE_CPU_US, REQUESTS_PER_S)
                .plots(Plot.bars(cost));
    }

    /** It shows no CPU: a client's would include the timers that pace it. */
    private static Stage.Builder latency(Stage capacity, String point) {
        return Stage.of(Workload.APPLICATION, capacity.name() + "-latency", capacity.title() + ", at half load")
                .contestants(ALL)
                .points(point + " load-percent=50")
                .openLoop(capacity)
                .columns(P50_US, P99_US, P999_US, REQUESTS_PER_S)
                .plots(Plot.percentiles());
    }
}

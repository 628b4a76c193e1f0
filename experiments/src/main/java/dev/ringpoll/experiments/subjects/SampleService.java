package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.applications.Service;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A program of the module {@code services}. The backends {@code jdk} and {@code threads} run it as it is, and the others
 * under the agent. Both jars are found in the checkout, since this one must not hold the frameworks.
 */
record SampleService(Settings settings) {
    private static final String NEWEST_JDK_VARIABLE = "RINGPOLL_NEWEST_JDK";
    private static final Path CHECKOUT = Path.of(URI.create(SampleService.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toString()))
            .resolve("../../..")
            .normalize();
    private static final Path SERVICES_JAR = CHECKOUT.resolve("services/target/services.jar");
    private static final Path AGENT_JAR = CHECKOUT.resolve("agent/target/ringpoll-agent.jar");

    Optional<String> whyUnavailable() {
        if (!Files.exists(SERVICES_JAR) || !Files.exists(AGENT_JAR)) {
            return Optional.of("the services and the agent are not in ringpoll.jar; use ./ringpoll in a checkout");
        }
        if (settings.is(Setting.SERVICE, "helidon") && usesPlatformThreads()) {
            return Optional.of("Helidon runs only on virtual threads");
        }
        if (settings.isOn(Setting.NEWEST_JDK) && System.getenv(NEWEST_JDK_VARIABLE) == null) {
            return Optional.of("set " + NEWEST_JDK_VARIABLE + " to the folder of the newest JDK");
        }
        return databaseClient().flatMap(Application::whyUnavailable);
    }

    /** The library with which the page asks a database, if it does. */
    Optional<Application> databaseClient() {
        String page = settings.decoded(Setting.HTTP);
        return page.contains("/redis/")
                ? Optional.of(Application.JEDIS)
                : page.contains("/postgres/") ? Optional.of(Application.PGJDBC) : Optional.empty();
    }

    List<String> command(InetSocketAddress listen) {
        List<String> command = Jvm.command(
                SERVICES_JAR,
                List.of(
                        settings.text(Setting.SERVICE),
                        "--host=" + listen.getAddress().getHostAddress(),
                        "--port=" + listen.getPort(),
                        "--platform-threads=" + usesPlatformThreads()));
        if (settings.isOn(Setting.NEWEST_JDK)) {
            command.set(0, System.getenv(NEWEST_JDK_VARIABLE) + "/bin/java");
            command.add(1, "-Djdk.pollerMode=3");
        }
        if (!settings.is(Setting.BACKEND, "jdk") && !settings.is(Setting.BACKEND, "threads")) {
            String backend = settings.is(Setting.BACKEND, "epoll") ? "epoll-best" : settings.text(Setting.BACKEND);
            command.add(1, "-javaagent:" + AGENT_JAR + "=backend=" + backend);
        }
        return command;
    }

    static List<String> withDatabase(List<String> command, Service database) {
        List<String> whole = new ArrayList<>(command);
        whole.add("--" + database.name() + "=" + database.port());
        whole.add("--" + database.name() + "-password=" + database.passwordFile());
        return whole;
    }

    private boolean usesPlatformThreads() {
        return settings.is(Setting.BACKEND, "threads") || settings.isOn(Setting.PLATFORM_THREADS);
    }
}

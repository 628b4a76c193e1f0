package dev.ringpoll.services;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Serves {@link Pages} on loopback until the JVM is told to end, and then finishes the requests under way. */
@Command(name = "services.jar", mixinStandardHelpOptions = true)
public final class Main implements Callable<Integer> {
    static final String HOST = "127.0.0.1";

    enum Framework {
        SPRING,
        TOMCAT,
        JETTY,
        HELIDON,
        JDK
    }

    @Parameters(description = "One of: ${COMPLETION-CANDIDATES}.")
    private Framework framework = Framework.SPRING;

    @Option(names = "--port", required = true)
    private int port;

    @Option(
            names = "--platform-threads",
            description = "Use the framework's pool of platform threads. Helidon has none.")
    private boolean platformThreads;

    @Option(names = "--redis", paramLabel = "PORT", description = "For /redis. Default: ${DEFAULT-VALUE}.")
    private int redisPort = 6379;

    @Option(names = "--postgres", paramLabel = "PORT", description = "For /postgres. Default: ${DEFAULT-VALUE}.")
    private int postgresPort = 5432;

    @Option(names = "--redis-password", paramLabel = "FILE")
    private @Nullable Path redisPassword;

    @Option(names = "--postgres-password", paramLabel = "FILE", description = "Of the user ringpoll.")
    private @Nullable Path postgresPassword;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        Pages pages = new Pages(redisPort, read(redisPassword), postgresPort, read(postgresPassword));
        boolean virtual = !platformThreads;
        switch (framework) {
            case SPRING -> SpringService.start(port, virtual, pages);
            case TOMCAT -> TomcatService.start(port, virtual, pages);
            case JETTY -> JettyService.start(port, virtual, pages);
            case HELIDON -> HelidonService.start(port, virtual, pages);
            case JDK -> JdkService.start(port, virtual, pages);
        }
        Thread.currentThread().join();
        return 0;
    }

    private static @Nullable String read(@Nullable Path password) throws IOException {
        return password == null ? null : Files.readString(password).strip();
    }
}

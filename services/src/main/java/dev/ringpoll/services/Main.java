package dev.ringpoll.services;

import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Serves {@link Pages} until the JVM is told to end, and then finishes the requests under way. */
@Command(name = "services.jar", mixinStandardHelpOptions = true)
public final class Main implements Callable<Integer> {
    static final String LOOPBACK = "127.0.0.1";

    enum Framework {
        SPRING,
        TOMCAT,
        JETTY,
        HELIDON,
        NETTY,
        JDK
    }

    @Parameters(description = "One of: ${COMPLETION-CANDIDATES}.")
    private Framework framework = Framework.SPRING;

    @Option(names = "--host", description = "The IPv4 address to listen on. Default: ${DEFAULT-VALUE}.")
    private String host = LOOPBACK;

    @Option(names = "--port", required = true)
    private int port;

    @Option(
            names = "--platform-threads",
            description = "Use the framework's pool of platform threads. Helidon has none.")
    private boolean platformThreads;

    @Mixin
    private Databases databases = new Databases();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        InetSocketAddress address = new InetSocketAddress(host, port);
        Pages pages = new Pages(address, databases);
        boolean virtual = !platformThreads;
        switch (framework) {
            case SPRING -> SpringService.start(address, virtual, pages);
            case TOMCAT -> TomcatService.start(address, virtual, pages);
            case JETTY -> JettyService.start(address, virtual, pages);
            case HELIDON -> HelidonService.start(address, virtual, pages);
            case NETTY -> NettyService.start(address, virtual, pages);
            case JDK -> JdkService.start(address, virtual, pages);
        }
        Thread.currentThread().join();
        return 0;
    }
}

package dev.ringpoll.experiments.applications;

import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.serve.Network;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import javax.net.SocketFactory;

/** The system's PostgreSQL with a small table {@code items}, and pgjdbc connections to it. */
public final class Postgres {
    /** Each connection is a process of the server's. */
    public static final int MAX_CONNECTIONS = 500;

    static final int ITEMS = 1000;

    private static final String USER = "ringpoll";

    /** Debian keeps the server's programs off the PATH, in a folder for each version. */
    private static final File VERSIONS = new File("/usr/lib/postgresql");

    private Postgres() {}

    static Optional<String> whyUnavailable() {
        return programs().isPresent()
                ? Optional.empty()
                : Optional.of("PostgreSQL's server was not found; install the package postgresql");
    }

    static Service start(List<Integer> cpus) throws IOException, InterruptedException {
        Path programs =
                programs().orElseThrow(() -> new IOException(whyUnavailable().orElse("")));
        return Service.start("postgres", service -> {
            service.prepare(
                    programs.resolve("initdb"),
                    "--pgdata=data --pwfile=password --auth=password --encoding=UTF8 --no-locale --no-sync --username="
                            + USER);
            // The limit has a margin, since the connection that made the table may still be counted.
            service.launch(
                    cpus,
                    programs.resolve("postgres"),
                    "-D data --listen_addresses=127.0.0.1 --unix_socket_directories= --shared_buffers=16MB"
                            + " --autovacuum=off --fsync=off --port=" + service.port() + " --max_connections="
                            + (MAX_CONNECTIONS + 5));
            try (Connection connection = connect(SocketFactory.getDefault(), service.port(), service.password());
                    Statement statement = connection.createStatement()) {
                statement.execute("create table items (id int primary key, name text not null);"
                        + " insert into items select n, 'item ' || n from generate_series(1, " + ITEMS + ") n;"
                        + " analyze items");
            }
        });
    }

    static Connection connect(SocketFactory sockets, int port, String password) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("user", USER);
        properties.setProperty("password", password);
        properties.setProperty("sslmode", "disable");
        properties.setProperty("tcpKeepAlive", "true");
        properties.setProperty("connectTimeout", "30");
        properties.setProperty("socketFactory", ScopedSocketFactory.class.getName());

        String url = "jdbc:postgresql://" + Network.LOOPBACK.getHostAddress() + ":" + port + "/postgres";
        return ScopedValue.where(ScopedSocketFactory.CURRENT, sockets)
                .call(() -> DriverManager.getConnection(url, properties));
    }

    private static Optional<Path> programs() {
        Stream<Path> ofDebian = Arrays.stream(Objects.requireNonNullElse(VERSIONS.listFiles(), new File[0]))
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin"));
        return Stream.concat(Programs.searchPath(), ofDebian)
                .filter(folder ->
                        Files.isExecutable(folder.resolve("initdb")) && Files.isExecutable(folder.resolve("postgres")))
                .map(Path::toAbsolutePath)
                .findFirst();
    }
}

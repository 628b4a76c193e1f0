package dev.ringpoll.experiments.applications;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.serve.Network;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

class PgjdbcTest {
    private static Service postgres;

    @BeforeEach
    void startOnce() throws Exception {
        Prerequisites.require(Application.PGJDBC.whyUnavailable());
        if (postgres == null) {
            postgres = Postgres.start(Kernel.allowedCpus());
        }
    }

    @AfterAll
    static void stop() throws IOException {
        if (postgres != null) {
            postgres.close();
            assertThat(postgres.folder()).doesNotExist();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void manyConnectionsGetTheirOwnRows(String backend) throws Exception {
        try (Network network = Fixtures.network(backend)) {
            Fixtures.exercise(network, Application.PGJDBC.callers(network, postgres.port(), postgres.passwordFile()));
        }
    }

    /** The driver looks for notifications with a read that times out after 1 ms. */
    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void probingForNotificationsLosesNone(String backend) throws Exception {
        try (Network network = Fixtures.network(backend);
                Connection listener = connect(network);
                Connection sender = connect(network)) {
            execute(listener, "listen news");
            PGConnection driver = listener.unwrap(PGConnection.class);
            for (int i = 0; i < 20; i++) {
                assertThat(driver.getNotifications(1)).isNullOrEmpty();
                execute(sender, "notify news, '" + i + "'");
                assertThat(driver.getNotifications(20_000)[0].getParameter()).isEqualTo("" + i);
            }
            assertThat(listener.isValid(20)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"epoll", "uring"})
    void cancelsAQueryReadsALargeRowAndTimesOut(String backend) throws Exception {
        try (Network network = Fixtures.network(backend);
                Connection connection = connect(network);
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute("select pg_sleep(30)")).hasMessageContaining("canceling");
            statement.setQueryTimeout(0);
            try (ResultSet rows = statement.executeQuery("select repeat('abc', 1000000)")) {
                assertThat(rows.next() && rows.getString(1).equals("abc".repeat(1_000_000)))
                        .isTrue();
            }
            connection.setNetworkTimeout(Runnable::run, 20);
            assertThatThrownBy(() -> statement.execute("select pg_sleep(30)"))
                    .hasCauseInstanceOf(SocketTimeoutException.class);
        }
    }

    private static Connection connect(Network network) throws SQLException {
        return Postgres.connect(network.sockets(), postgres.port(), postgres.password());
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}

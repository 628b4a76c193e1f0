package dev.ringpoll.experiments.applications;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Selects one row by its key, with a prepared statement. */
final class JdbcExchange implements Exchange {
    private final Connection connection;
    private final PreparedStatement select;

    JdbcExchange(Connection connection) throws SQLException {
        this.connection = connection;
        this.select = connection.prepareStatement("select name from items where id = ?");
    }

    @Override
    public void perform(long number) throws IOException, SQLException {
        int id = (int) (number % Postgres.ITEMS) + 1;
        select.setInt(1, id);
        try (ResultSet rows = select.executeQuery()) {
            Exchange.expect("item " + id, rows.next() ? rows.getString(1) : null);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}

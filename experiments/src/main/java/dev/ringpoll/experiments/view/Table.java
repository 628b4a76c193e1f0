package dev.ringpoll.experiments.view;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Text in rows and columns. A column of words stands to the left, and one of numbers to the right. */
public record Table(List<Column> columns, List<List<String>> rows) {
    public record Column(String heading, boolean numeric) {}

    /** Makes a row of each item, column by column. */
    static final class Builder<T> {
        private final List<Column> columns = new ArrayList<>();
        private final List<Function<T, String>> cells = new ArrayList<>();

        void words(String heading, Function<T, String> cell) {
            columns.add(new Column(heading, false));
            cells.add(cell);
        }

        void numbers(String heading, Function<T, Optional<String>> cell) {
            columns.add(new Column(heading, true));
            cells.add(cell.andThen(text -> text.orElse(Words.ABSENT)));
        }

        Table of(List<T> items) {
            return new Table(
                    columns,
                    items.stream()
                            .map(item ->
                                    cells.stream().map(cell -> cell.apply(item)).toList())
                            .toList());
        }
    }
}

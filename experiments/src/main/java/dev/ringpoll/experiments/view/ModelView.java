package dev.ringpoll.experiments.view;

import static dev.ringpoll.experiments.view.Words.number;
import static dev.ringpoll.experiments.view.Words.percent;

import dev.ringpoll.experiments.catalog.Costs;
import dev.ringpoll.experiments.costmodel.Accuracy;
import dev.ringpoll.experiments.costmodel.FittedModel;
import dev.ringpoll.experiments.costmodel.Term;
import dev.ringpoll.experiments.costmodel.Variant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A folder's cost model: its prices and ratios, and how it did in its tests. */
public record ModelView(FittedModel fitted) {
    public List<String> summary() {
        return List.of(
                "The prices are those of epoll-best. Its multiples are: " + ratios() + ".",
                errorInWords("On workloads that the model was not fitted to", fitted.accuracy(Costs.TEST)),
                errorInWords("With every system call made slower", fitted.accuracy(Costs.SLOW_SYSCALLS)));
    }

    public String ratios() {
        return fitted.model().ratios().entrySet().stream()
                .filter(ratio -> ratio.getKey() != Variant.EPOLL_BEST)
                .map(ratio -> ratio.getKey() + " " + number(ratio.getValue()))
                .collect(Collectors.joining(", "));
    }

    static String errorInWords(String where, Accuracy accuracy) {
        if (accuracy.cases().isEmpty()) {
            return where + ", it is untested.";
        }
        Accuracy.Errors cost = accuracy.ofCost();
        Accuracy.Errors ratio = accuracy.ofRatio();
        return where + ", its median error is " + percent(cost.median()) + " in CPU (worst " + percent(cost.worst())
                + " of " + accuracy.cases().size() + " cases)"
                + (Double.isNaN(ratio.median())
                        ? "."
                        : ",\nand " + percent(ratio.median()) + " in the ratio to the best epoll (worst "
                                + percent(ratio.worst()) + ").");
    }

    public Table prices() {
        var table = new Table.Builder<Term>();
        table.words("for each", Term::label);
        table.numbers("µs", term -> Optional.of(number(fitted.model().prices().getOrDefault(term, 0.0))));
        return table.of(List.of(Term.values()));
    }

    /** Predicted against measured, for every case of the two tests. */
    public Chart chart() {
        return new Chart(
                "SCATTER",
                "Predicted against measured, on workloads that the model was not fitted to",
                "measured CPU/request (µs)",
                "predicted (µs)",
                Stream.of(Costs.TEST, Costs.SLOW_SYSCALLS)
                        .flatMap(stage -> fitted.accuracy(stage).cases().stream())
                        .map(each -> new Chart.Datum(
                                each.variant().toString(),
                                List.of(Variant.values()).indexOf(each.variant()),
                                Double.toString(each.measured().value()),
                                each.predicted(),
                                null,
                                null,
                                each.variant() + " " + each.point() + "\nmeasured "
                                        + Words.withInterval(each.measured()) + ", predicted "
                                        + number(each.predicted())))
                        .toList());
    }
}

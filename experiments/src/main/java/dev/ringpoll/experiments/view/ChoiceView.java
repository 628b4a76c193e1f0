package dev.ringpoll.experiments.view;

import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Mark;
import dev.ringpoll.experiments.model.Settings;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What to use in one situation, with its figures. */
public record ChoiceView(Choice choice, List<EvidenceView> evidence) {
    /** Every figure on one line, each with what sets its point apart. */
    public String figures() {
        Settings shared = Settings.sharedBy(
                choice.evidence().stream().map(Evidence::point).toList());
        return evidence.stream()
                .map(each -> (each.figure() + " " + each.evidence().point().without(shared)).strip())
                .collect(Collectors.joining("; ", evidence.getFirst().compared() + ": ", ""));
    }

    /** The situation, and if it is decided the range of the ratios that decided it. */
    String summary() {
        if (choice.standing() != Choice.Standing.DECIDED) {
            return choice.situation();
        }
        DoubleSummaryStatistics ratios = choice.evidence().stream()
                .filter(each -> each.outcome() == Evidence.Outcome.HOLDS || each.outcome() == Evidence.Outcome.FAILS)
                .mapToDouble(each -> Objects.requireNonNull(each.effect()).value())
                .summaryStatistics();
        String range = Stream.of(ratios.getMin(), ratios.getMax())
                .map(Words::number)
                .distinct()
                .collect(Collectors.joining(" to "));
        boolean shared =
                choice.evidence().stream().anyMatch(each -> each.marks().contains(Mark.SHARED_CPUS));
        return choice.situation() + " (" + evidence.getFirst().metric() + " " + range + "x"
                + (shared ? ", on CPUs shared with the client)" : ")");
    }
}

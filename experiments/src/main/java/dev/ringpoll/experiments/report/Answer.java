package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.advise.Choice.Standing;
import dev.ringpoll.experiments.analysis.Cells;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.model.Metric;
import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;

/** The page's question answered in a few lines, from one folder's choices of backend. */
record Answer(List<Choice> choices) {

    DomContent render() {
        var byPick = backends().stream()
                .sorted(Comparator.comparing(Choice::standing)
                        .thenComparing(choice -> choice.pick().equals(Choice.EPOLL)))
                .collect(groupingBy(Choice::pick, LinkedHashMap::new, mapping(Answer::situation, joining("; "))));
        return div(
                        p(
                                strong(headline()),
                                text(" "),
                                a("When to choose which").withHref("#choices"),
                                text(" "),
                                span("Ratios are of io_uring to epoll.").withClass("aside")),
                        dl(each(
                                byPick.entrySet(),
                                pick -> each(dt(Widgets.badge(pick.getKey())), dd(pick.getValue())))))
                .withClass("answer");
    }

    private String headline() {
        boolean uring = anyPicks(Choice.IO_URING);
        boolean epoll = anyPicks(Choice.EPOLL);
        if ((uring && epoll) || any(Standing.DEPENDS)) {
            return "Only for some workloads.";
        }
        if (!uring && !epoll && !any(Standing.EITHER)) {
            return "These runs cannot tell.";
        }
        String answer = uring ? "Yes" : epoll ? "No" : "It makes no difference";
        long open = backends().stream()
                .filter(choice -> choice.standing() == Standing.UNDECIDED || choice.standing() == Standing.NOT_MEASURED)
                .count();
        int all = backends().size();
        return open == 0
                ? answer + "."
                : answer + ", in the " + (all - open) + " of " + all + " situations that these runs decide.";
    }

    /** A decided situation carries io_uring's ratio to epoll, at the points that decided it. */
    private static String situation(Choice choice) {
        if (choice.standing() != Standing.DECIDED) {
            return choice.situation();
        }
        DoubleSummaryStatistics ratios = choice.evidence().stream()
                .filter(each -> each.outcome() == Evidence.Outcome.HOLDS || each.outcome() == Evidence.Outcome.FAILS)
                .map(each -> Objects.requireNonNull(each.effect()))
                .mapToDouble(Estimate::value)
                .summaryStatistics();
        String least = Wording.number(ratios.getMin());
        String most = Wording.number(ratios.getMax());
        Metric metric = choice.evidence().getFirst().comparison().quantity().metric();
        boolean shared =
                choice.evidence().stream().anyMatch(each -> each.marks().contains(Cells.SHARED_CPUS));
        return choice.situation() + " (" + Wording.brief(metric.label()) + " "
                + (least.equals(most) ? least : least + " to " + most) + "x"
                + (shared ? ", on CPUs shared with the client)" : ")");
    }

    private boolean anyPicks(String backend) {
        return backends().stream().anyMatch(choice -> choice.pick().equals(backend));
    }

    private boolean any(Standing standing) {
        return backends().stream().anyMatch(choice -> choice.standing() == standing);
    }

    private List<Choice> backends() {
        return choices.stream()
                .filter(choice -> choice.topic() == Choice.Topic.BACKEND)
                .toList();
    }
}

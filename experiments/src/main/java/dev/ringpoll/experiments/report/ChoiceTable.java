package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;
import static java.util.stream.Collectors.joining;

import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.advise.Choice.Topic;
import dev.ringpoll.experiments.analysis.Evidence;
import j2html.tags.DomContent;
import java.util.List;
import java.util.stream.IntStream;

/** When to choose which: a row for each situation, with each folder's pick and the figures behind it. */
final class ChoiceTable {
    private static final String RULES = """
            A pick is clearly ahead at one of its points at least, and behind by more than the margin at none. "The \
            default" is within the margin of the best named setting at every point. Unlike the claims, these \
            comparisons were not all declared before measuring, and their intervals are not widened for their number.""";

    private ChoiceTable() {}

    static DomContent render(List<Source> sources) {
        DomContent table = each(
                div(table(each(List.of(Topic.values()), topic -> rows(sources, topic))))
                        .withClass("overview"),
                p(small(RULES)));
        boolean anyFigure = sources.stream()
                .flatMap(source -> source.choices().stream())
                .anyMatch(choice -> !choice.evidence().isEmpty());
        return section(
                        h2("When to choose which"),
                        anyFigure ? table : details(summary("Not measured here; what to run"), table))
                .withId("choices");
    }

    private static DomContent rows(List<Source> sources, Topic topic) {
        var body = tbody(tr(
                        th(topic.title()).withClass("title"),
                        each(sources, source -> each(th((source.label() + " choose").strip()), th("because"))))
                .withClass("headings"));
        List<Choice> situations = sources.getFirst().choices();
        IntStream.range(0, situations.size())
                .filter(i -> situations.get(i).topic() == topic)
                .forEach(i -> body.with(tr(
                        th(situations.get(i).situation()).attr("scope", "row"),
                        each(sources, source -> cells(source, source.choices().get(i))))));
        return body;
    }

    private static DomContent cells(Source source, Choice choice) {
        return each(
                td(Widgets.badge(choice.pick())).withClass("first").withData("folder", source.label()),
                td(remark(choice.remark()), each(choice.evidence(), evidence -> figure(source, choice, evidence))));
    }

    /** Commands stand between backticks. */
    private static DomContent remark(String remark) {
        String[] pieces = remark.split("`", -1);
        return span().with(IntStream.range(0, pieces.length)
                .mapToObj(i -> i % 2 == 0 ? text(pieces[i]) : code(pieces[i])));
    }

    private static DomContent figure(Source source, Choice choice, Evidence evidence) {
        String marks = evidence.marks().stream().map(mark -> "; " + mark).collect(joining());

        return div(
                b(Wording.effectWithInterval(evidence)),
                text(" "),
                a(Wording.compared(evidence)).withHref(source.linkToPlot(choice.experiment(), evidence)),
                span(" at " + evidence.point() + marks).withClass("aside"));
    }
}

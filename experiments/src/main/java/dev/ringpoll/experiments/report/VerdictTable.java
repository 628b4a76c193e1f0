package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.model.Claim;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One row for each claim or target of a kind, with each folder's verdict beside the others'. */
record VerdictTable(List<Source> sources, Predicate<Ruling> kind) {
    private static final List<String> HEADINGS = List.of("verdict", "effect", "95% interval", "plot");

    static DomContent render(List<Source> sources) {
        var thread = new VerdictTable(sources, Ruling::isOfThread);
        var others = new VerdictTable(sources, ruling -> !ruling.isOfThread() && !ruling.isTarget());
        var targets = new VerdictTable(sources, Ruling::isTarget);
        return each(
                thread.titled("claims", "Claims drawn from " + Claim.THREAD + " (* " + Claim.OUR_INFERENCE + ")"),
                others.titled("other-claims", "Our own claims, and those of related work"),
                iff(
                        !targets.statements().isEmpty(),
                        details(
                                summary("Engineering targets, which are goals and not findings: " + targets.tally()),
                                targets.titled("targets", "Target; met only if its whole interval is"))));
    }

    private DomContent titled(String id, String title) {
        if (statements().isEmpty()) {
            return text("");
        }
        var head = thead();
        if (sources.size() > 1) {
            head.with(tr(
                    td(),
                    each(
                            sources,
                            source -> th(source.label())
                                    .attr("colspan", HEADINGS.size())
                                    .withClass("first"))));
        }
        head.with(tr(th(title).withClass("title"), each(sources, _ -> each(HEADINGS, heading -> th(heading)))));
        return div(table(head, tbody(each(statements(), this::row))).withId(id)).withClass("overview");
    }

    private DomContent row(String statement) {
        boolean inferred = sources.stream()
                .flatMap(this::rulings)
                .anyMatch(ruling -> ruling.text().equals(statement) && ruling.inferred());
        return tr(
                th(inferred ? statement + "*" : statement).attr("scope", "row"),
                each(sources, source -> cells(source, statement)));
    }

    private DomContent cells(Source source, String statement) {
        Optional<Ruling> ruling =
                rulings(source).filter(each -> each.text().equals(statement)).findFirst();
        Optional<Evidence> deciding = ruling.flatMap(Ruling::deciding);
        return each(
                td(Widgets.badge(ruling.map(Ruling::verdict).orElse("not measured")))
                        .withClass("first")
                        .withData("folder", source.label()),
                td(deciding.map(Wording::effect).orElse("")).withClasses("figure", "effect"),
                td(deciding.map(Wording::interval).orElse("")).withClass("figure"),
                td(deciding.map(evidence -> link(source, ruling.orElseThrow(), evidence))
                        .orElse(text(""))));
    }

    private static DomContent link(Source source, Ruling ruling, Evidence evidence) {
        int count = ruling.evidence().size();
        return a(Wording.brief(Wording.compared(evidence)) + (count > 1 ? " (+" + (count - 1) + ")" : ""))
                .withHref(source.linkToPlot(ruling.experiment(), evidence))
                .withTitle(Wording.where(evidence));
    }

    private String tally() {
        return sources.stream()
                .map(source ->
                        rulings(source)
                                .collect(groupingBy(Ruling::verdict, TreeMap::new, counting()))
                                .entrySet()
                                .stream()
                                .map(verdict -> verdict.getValue() + " " + verdict.getKey())
                                .collect(joining(", ", "", source.label().isEmpty() ? "" : " in " + source.label())))
                .filter(counts -> !counts.startsWith(" "))
                .collect(joining("; "));
    }

    private List<String> statements() {
        return sources.stream()
                .flatMap(this::rulings)
                .map(Ruling::text)
                .distinct()
                .toList();
    }

    private Stream<Ruling> rulings(Source source) {
        return source.findings().stream()
                .flatMap(findings -> Ruling.of(findings).stream())
                .filter(kind);
    }
}

package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import j2html.tags.DomContent;
import j2html.tags.specialized.TbodyTag;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The table of claims, or of targets. Folders that tested the same statement stand under it together. */
final class VerdictTable {
    private final boolean ofTargets;
    private final Map<String, Statement> statements = new LinkedHashMap<>();

    private record Statement(String text, String detail, List<Answer> answers) {}

    private record Answer(Source source, String experiment, String verdict, String reason, List<Evidence> evidence) {}

    private VerdictTable(boolean ofTargets) {
        this.ofTargets = ofTargets;
    }

    static VerdictTable ofClaims(List<Source> sources) {
        var table = new VerdictTable(false);
        for (Source source : sources) {
            for (Findings findings : source.findings()) {
                String name = findings.experiment().name();
                for (Findings.OfClaim found : findings.claims()) {
                    String detail = found.claim().source() + "; margin "
                            + Wording.percent(found.claim().margin());
                    var answer = new Answer(source, name, found.verdict().label(), found.reason(), found.evidence());
                    table.add(found.claim().text(), detail, answer);
                }
            }
        }
        return table;
    }

    static VerdictTable ofTargets(List<Source> sources) {
        var table = new VerdictTable(true);
        for (Source source : sources) {
            for (Findings findings : source.findings()) {
                String name = findings.experiment().name();
                for (Findings.OfTarget found : findings.targets()) {
                    var answer = new Answer(source, name, Wording.ofTarget(found.outcome()), "", found.evidence());
                    table.add(found.target().text(), "", answer);
                }
            }
        }
        return table;
    }

    /** A verdict as a word. Its colour only repeats what the word says. */
    static DomContent badge(String verdict) {
        return span(verdict).withClasses("verdict", verdict.replace(' ', '-'));
    }

    DomContent render() {
        if (statements.isEmpty()) {
            return p("These experiments have none.");
        }
        var headings = List.of(
                ofTargets ? "target" : "claim", "verdict", "comparison", "effect", "95% interval", "noise floor");
        return table(thead(tr(each(headings, heading -> th(heading)))), each(statements.values(), this::rows))
                .withClass("verdicts")
                .withId(ofTargets ? "targets" : "claims");
    }

    private void add(String text, String detail, Answer answer) {
        statements
                .computeIfAbsent(text + detail, _ -> new Statement(text, detail, new ArrayList<>()))
                .answers()
                .add(answer);
    }

    private DomContent rows(Statement statement) {
        TbodyTag body = tbody();
        int height = statement.answers().stream()
                .mapToInt(answer -> answer.evidence().size())
                .sum();
        for (Answer answer : statement.answers()) {
            for (int i = 0; i < answer.evidence().size(); i++) {
                var row = tr();
                if (body.getNumChildren() == 0) {
                    row.with(th(text(statement.text()), small(statement.detail()))
                            .attr("rowspan", height));
                }
                if (i == 0) {
                    row.with(td(
                                    small(answer.source().label()),
                                    text(" "),
                                    badge(answer.verdict()),
                                    small(answer.reason()))
                            .withClass("answer")
                            .attr("rowspan", answer.evidence().size()));
                }
                body.with(row.with(cells(answer, answer.evidence().get(i))));
            }
        }
        return body;
    }

    private List<DomContent> cells(Answer answer, Evidence evidence) {
        String stage = evidence.comparison().quantity().stage();
        return List.of(
                td(
                                a(Wording.compared(evidence))
                                        .withHref("#" + answer.source().anchor(answer.experiment(), stage)),
                                small(Wording.where(evidence)),
                                small(Wording.outcome(evidence, ofTargets)))
                        .withClass("comparison"),
                figure("effect", Wording.effect(evidence)),
                figure("interval", Wording.interval(evidence)),
                figure("noise floor", Wording.noiseFloor(evidence)));
    }

    /** A narrow screen hides the headings and shows the label instead. */
    private static DomContent figure(String label, String value) {
        return td(value).withClass("figure").withData("label", label);
    }
}

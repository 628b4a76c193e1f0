package dev.ringpoll.experiments.report;

import static j2html.TagCreator.*;

import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Stage;
import j2html.tags.DomContent;
import java.util.List;

/** One experiment on the page: its question, all the evidence for its verdicts, and its stages. */
record ExperimentSection(String name, List<Source> sources) {

    DomContent render() {
        List<Findings> all = sources.stream()
                .flatMap(source -> source.findings(name).stream())
                .toList();
        List<String> stageNames = all.stream()
                .flatMap(findings -> findings.stages().stream())
                .map(Stage::name)
                .distinct()
                .toList();
        return section(
                        h2(name + ": " + all.getFirst().experiment().question()),
                        Widgets.sideBySide(
                                sources,
                                source -> source.findings(name)
                                        .map(findings -> verdicts(source, findings))
                                        .orElse(p("This folder has no runs of " + name + "."))),
                        each(stageNames, stageName -> Widgets.sideBySide(sources, source -> stage(source, stageName))))
                .withId(name);
    }

    private DomContent stage(Source source, String stageName) {
        return source.findings(name)
                .flatMap(findings ->
                        findings.stage(stageName).map(stage -> new StageSection(source, findings, stage).render()))
                .orElse(p("This folder has no stage " + stageName + "."));
    }

    private static DomContent verdicts(Source source, Findings findings) {
        var list =
                ul(each(Ruling.of(findings), ruling -> verdict(source, ruling))).withClass("rulings");
        findings.notes().forEach(note -> list.with(li(note)));
        if (findings.claims().isEmpty()) {
            list.with(li("This experiment tests no claim; its figures are the answer."));
        }
        return list;
    }

    private static DomContent verdict(Source source, Ruling ruling) {
        String origin = ruling.isTarget()
                ? "engineering target"
                : ruling.source() + "; margin " + Wording.percent(ruling.margin());
        return li(
                Widgets.badge(ruling.verdict()),
                text(" " + ruling.text() + " "),
                span("(" + origin + ")").withClass("aside"),
                small(ruling.reason()),
                each(ruling.evidence(), evidence -> evidence(source, ruling, evidence)));
    }

    private static DomContent evidence(Source source, Ruling ruling, Evidence evidence) {
        String where = Wording.where(evidence);
        return small(
                b(Wording.effectWithInterval(evidence)),
                text(" "),
                a(Wording.compared(evidence)).withHref(source.linkToPlot(ruling.experiment(), evidence)),
                text((where.isEmpty() ? "" : " at " + where) + ": " + Wording.outcome(evidence, ruling.isTarget())
                        + "; noise floor " + Wording.noiseFloor(evidence)));
    }
}

package dev.ringpoll.experiments.report;

import static j2html.TagCreator.h2;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;

import dev.ringpoll.experiments.analysis.Change;
import j2html.tags.DomContent;
import java.util.List;

/** A later folder against the first, wherever their points match. */
record FolderRatios(String title, String caveat, StageSummary.Table table) {
    static List<FolderRatios> of(List<Source> sources) {
        return sources.stream()
                .skip(1)
                .map(later -> between(sources.getFirst(), later))
                .filter(ratios -> !ratios.table.rows().isEmpty())
                .toList();
    }

    private static FolderRatios between(Source first, Source later) {
        List<List<String>> rows = Change.between(first.findings(), later.findings()).stream()
                .map(change -> List.of(
                        change.stage(),
                        change.after().point().toString(),
                        change.after().label(),
                        change.metric().label(),
                        Wording.withInterval(change.ratio())))
                .toList();
        boolean oneMethod = first.results().manifest().formatVersion()
                == later.results().manifest().formatVersion();
        return new FolderRatios(
                later.label() + " against " + first.label(),
                "These runs are not paired, so the 95% intervals leave out what changed on the machine between them."
                        + (oneMethod ? "" : " The folders differ in format, and so in method."),
                new StageSummary.Table(List.of("stage", "point", "contestant", "metric", "ratio"), rows, 4));
    }

    DomContent render() {
        return section(h2(title), p(caveat), StageSection.scrolling(table)).withClass("ratios");
    }

    String text() {
        return TerminalReport.plain("\n== " + title + "\n" + caveat + "\n" + TerminalReport.table(table));
    }
}

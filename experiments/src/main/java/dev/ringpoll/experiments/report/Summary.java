package dev.ringpoll.experiments.report;

import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.advise.Choices;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.model.Flags;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;

/** The end of a run in the terminal: a line for each choice that its runs bear on, with the figures. */
public final class Summary {
    private Summary() {}

    public static void print(List<Findings> folder, PrintWriter out) {
        var text = new StringBuilder();
        List<Choice> choices = Choices.of(folder);
        for (Choice.Topic topic : Choice.Topic.values()) {
            List<Choice> measured = choices.stream()
                    .filter(choice ->
                            choice.topic() == topic && !choice.evidence().isEmpty())
                    .toList();
            if (!measured.isEmpty()) {
                text.append(topic.title() + "\n");
                measured.forEach(choice -> text.append(lines(choice)));
                if (topic == Choice.Topic.BACKEND) {
                    folder.forEach(findings -> findings.crossovers().forEach(line -> text.append("  " + line + "\n")));
                }
            }
        }
        if (!text.isEmpty()) {
            out.println(
                    TerminalReport.plain("\n== What to choose, by these runs (ratios with 95% intervals)\n" + text));
            out.flush();
        }
    }

    private static String lines(Choice choice) {
        List<Evidence> evidence = choice.evidence();
        Flags first = evidence.getFirst().point();
        List<String> shared = first.values().keySet().stream()
                .filter(name -> evidence.stream()
                        .allMatch(each -> each.point().value(name).equals(first.value(name))))
                .toList();
        return "  " + choice.situation() + ": " + choice.pick()
                + (choice.remark().isEmpty() ? "" : " (" + choice.remark() + ")") + "\n      "
                + Wording.brief(Wording.compared(evidence.getFirst())) + ": "
                + evidence.stream()
                        .map(each -> (Wording.effectWithInterval(each) + " "
                                        + each.point().without(shared))
                                .strip())
                        .collect(Collectors.joining("; "))
                + "\n";
    }
}

package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.advise.Choice.Question;
import dev.ringpoll.experiments.advise.Choice.Standing;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Evidence.Outcome;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.analysis.Mark;
import dev.ringpoll.experiments.model.Comparison;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Quantity;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import java.util.List;
import java.util.function.Predicate;

/** Two contestants at those points of some stages that fit a situation. The lower value wins. A rate beyond
 * either one's capacity is left out.
 */
record HeadToHead(List<String> stages, Predicate<Settings> fits, Metric metric, Side subject, Side baseline) {
    /** @param pick what a reader is told to use if this contestant wins */
    record Side(String contestant, String pick) {}

    Choice answer(Question question, Findings findings) {
        double margin = findings.margin(metric);
        List<Evidence> planned = stages.stream()
                .flatMap(name -> findings.stage(name).stream())
                .flatMap(stage -> findings.weigh(comparison(stage)).stream())
                .toList();
        List<Evidence> evidence = planned.stream()
                .filter(each -> each.effect() != null && !each.marks().contains(Mark.OVERLOADED))
                .toList();
        if (evidence.isEmpty()) {
            return planned.stream().anyMatch(each -> each.marks().contains(Mark.UNAVAILABLE))
                    ? question.open(
                            Standing.NOT_MEASURED, "unavailable on this machine; see ./ringpoll doctor", evidence)
                    : question.notMeasured();
        }
        long wins = count(evidence, Outcome.HOLDS);
        long losses = count(evidence, Outcome.FAILS);
        if (wins > 0 && losses > 0) {
            return question.open(Standing.DEPENDS, "each wins at some of these points", evidence);
        }
        if (count(evidence, Outcome.SAME) == evidence.size()) {
            return question.open(Standing.EITHER, "", evidence);
        }
        // A win at one point does not speak for another where the winner seems to be behind, however noisily.
        if (wins + losses == 0 || evidence.stream().anyMatch(each -> seemsBehind(each, wins > 0, margin))) {
            for (Side side : List.of(subject, baseline)) {
                if (evidence.stream().allMatch(each -> seemsBehind(each, side.equals(baseline), margin))) {
                    return question.undecided("the estimates lean to " + side.pick(), evidence);
                }
            }
            return question.undecided("", evidence);
        }
        String remark = wins + losses < evidence.size()
                ? "clear at " + (wins + losses) + " of " + evidence.size() + " points"
                : "";
        return question.decided((wins > 0 ? subject : baseline).pick(), remark, evidence);
    }

    private Comparison comparison(Stage stage) {
        List<Settings> points = stage.points().stream().filter(fits).toList();
        return Quantity.ratio(stage.name(), points, metric, subject.contestant(), baseline.contestant())
                .lower();
    }

    private static boolean seemsBehind(Evidence evidence, boolean ofSubject, double margin) {
        var effect = evidence.effect();
        return effect != null && (ofSubject ? effect.value() : 1 / effect.value()) > 1 + margin;
    }

    private static long count(List<Evidence> evidence, Outcome outcome) {
        return evidence.stream().filter(each -> each.outcome() == outcome).count();
    }
}

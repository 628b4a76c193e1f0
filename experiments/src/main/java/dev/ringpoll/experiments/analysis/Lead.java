package dev.ringpoll.experiments.analysis;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Flags;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Who has the lowest value at a point. Along a stage's points, these show where the ranking flips.
 *
 * @param ratio the leader's paired ratio to the runner-up
 */
public record Lead(Flags point, Cell leader, Cell runnerUp, Estimate ratio) {

    public static List<Lead> along(Stage stage, Cells cells, Metric metric) {
        List<String> rivals = stage.contestants().stream()
                .filter(contestant -> contestant.twinOf() == null)
                .map(Contestant::name)
                .toList();
        var leads = new ArrayList<Lead>();
        for (Flags point : stage.points()) {
            List<Cell> ranked = cells.at(stage, point).stream()
                    .filter(cell -> rivals.contains(cell.contestant())
                            && cell.estimate(metric).isPresent())
                    .sorted(Comparator.comparingDouble(
                            cell -> cell.estimate(metric).orElseThrow().value()))
                    .toList();
            if (ranked.size() > 1) {
                Comparer.ratio(ranked.get(0), ranked.get(1), metric)
                        .ifPresent(ratio -> leads.add(new Lead(point, ranked.get(0), ranked.get(1), ratio)));
            }
        }
        return leads;
    }

    /** Whether the interval separates the leader from the runner-up. */
    public boolean isClear() {
        return ratio.high() < 1;
    }
}

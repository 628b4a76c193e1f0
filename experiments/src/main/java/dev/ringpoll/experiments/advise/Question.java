package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.advise.Choice.Standing;
import dev.ringpoll.experiments.advise.Choice.Topic;
import dev.ringpoll.experiments.analysis.Evidence;
import java.util.List;
import java.util.Locale;

/**
 * A situation, and the ways in which it can be answered.
 *
 * @param experiment where the folder keeps the evidence
 * @param toRun the experiment that measures it now, which differs for some of format 1
 */
record Question(Topic topic, String situation, String experiment, String toRun) {
    private static final int ENOUGH_FOR_AN_INTERVAL = 5;

    Choice decided(String pick, String remark, List<Evidence> evidence) {
        return new Choice(topic, situation, Standing.DECIDED, pick, remark, experiment, evidence);
    }

    Choice open(Standing standing, String remark, List<Evidence> evidence) {
        String words = standing.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return new Choice(topic, situation, standing, words, remark, experiment, evidence);
    }

    Choice undecided(List<Evidence> evidence) {
        List<String> reasons = evidence.stream()
                .map(Evidence::reason)
                .filter(reason -> !reason.isEmpty())
                .distinct()
                .toList();
        boolean singleRuns = evidence.stream()
                .allMatch(each -> each.effect() != null && !each.effect().hasInterval());
        String remedy = singleRuns ? ": " + command(" --repetitions " + ENOUGH_FOR_AN_INTERVAL) : "";
        return open(Standing.UNDECIDED, String.join("; ", reasons) + remedy, evidence);
    }

    Choice notMeasured() {
        return open(Standing.NOT_MEASURED, command(" --profile full"), List.of());
    }

    private String command(String options) {
        return "run `./ringpoll run " + toRun + options + "`";
    }
}

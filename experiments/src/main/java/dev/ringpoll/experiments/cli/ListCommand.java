package dev.ringpoll.experiments.cli;

import static java.util.stream.Collectors.joining;

import dev.ringpoll.experiments.catalog.Catalog;
import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.render.TerminalReport;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the experiments, the question each answers and how long it takes.")
public final class ListCommand extends Subcommand {
    @Override
    public Integer call() {
        TerminalReport out = out();
        List<Experiment> experiments = catalog(Profile.QUICK);
        for (int i = 0; i < experiments.size(); i++) {
            Experiment experiment = experiments.get(i);
            out.println(experiment.name() + ": " + experiment.question());
            out.println("  takes:       " + durations(i));
            out.println("  contestants: "
                    + experiment.stages().stream()
                            .flatMap(stage -> stage.contestants().stream())
                            .filter(contestant -> contestant.twinOf() == null)
                            .map(Contestant::name)
                            .distinct()
                            .collect(joining(", ")));
            out.println("  axes:        "
                    + Overrides.AXES.stream()
                            .filter(axis -> Overrides.declares(experiment, axis))
                            .map(Setting::flag)
                            .collect(joining(" ")));
            out.println("");
        }
        out.println("'ringpoll run' measures " + String.join(", ", Catalog.DEFAULT_NAMES)
                + "; 'ringpoll run all' measures every one.");
        return 0;
    }

    static String timeFor(int trials, Profile.Timing timing) {
        Duration duration = timing.expectedTrial().multipliedBy(trials);
        return duration.toSeconds() < 90
                ? duration.toSeconds() + " s"
                : Math.round(duration.toSeconds() / 60.0) + " min";
    }

    private static String durations(int index) {
        return Stream.of(Profile.values())
                .map(profile -> {
                    int trials = catalog(profile).get(index).trials();
                    return profile + " " + timeFor(trials, profile.timing(Settings.NONE)) + " (" + trials + " trials)";
                })
                .collect(joining(", "));
    }

    private static List<Experiment> catalog(Profile profile) {
        return Catalog.all(profile, Runtime.getRuntime().availableProcessors());
    }
}

package dev.ringpoll.experiments.model;

import java.util.List;

/** A question, what to measure for it, and how the answer is computed. */
public record Experiment(String name, String question, List<Stage> stages, List<Claim> claims) {
    /** The names under which the commands {@code load} and {@code compare} store their runs. */
    public static final String OF_LOAD = "remote";

    public static final String OF_COMPARE = "compare";

    public Stage stage(String stageName) {
        return stages.stream()
                .filter(stage -> stage.name().equals(stageName))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(name + " has no stage " + stageName));
    }

    public int trials() {
        return stages.stream().mapToInt(Stage::trials).sum();
    }

    public Experiment with(List<Stage> newStages) {
        return new Experiment(name, question, newStages, claims);
    }
}

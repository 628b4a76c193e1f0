package dev.ringpoll.experiments.catalog;

import java.util.List;

/** A question, what to measure for it, and how the answer is computed. */
public record Experiment(String name, String question, List<Stage> stages, List<Claim> claims, List<Target> targets) {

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
        return new Experiment(name, question, newStages, claims, targets);
    }
}

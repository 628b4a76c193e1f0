package dev.ringpoll.experiments.model;

import java.util.List;

/**
 * A question, what to measure for it, and how the answer is computed.
 *
 * @param targets only format 1 folders have any
 */
public record Experiment(String name, String question, List<Stage> stages, List<Claim> claims, List<Target> targets) {

    /** The name under which the command {@code load} stores its runs. */
    public static final String OF_LOAD = "remote";

    public Experiment(String name, String question, List<Stage> stages, List<Claim> claims) {
        this(name, question, stages, claims, List.of());
    }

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

package dev.ringpoll.experiments.subjects;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SteadinessTest {
    @Test
    void aWarmUpIsSteadyOnlyWithAQuietJitAndALevelCost() {
        Steadiness steadiness = new Steadiness();
        steadiness.add(100, 1000, 500);
        steadiness.add(100, 1000, 0);
        assertThat(steadiness.isSteady()).as("the JIT only just stopped").isFalse();
        steadiness.add(200, 1000, 0);
        assertThat(steadiness.isSteady()).as("the cost still falls").isFalse();
        steadiness.add(205, 1000, 10);
        assertThat(steadiness.isSteady()).isTrue();
        steadiness.add(205, 1000, 200);
        assertThat(steadiness.isSteady()).as("the JIT woke again").isFalse();
    }
}

package dev.ringpoll.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.policy.Simulation.Totals;
import dev.ringpoll.policy.Traffic.Shape;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The policy on more processors than a test machine has. Time is simulated, so no result depends on the machine. */
class SimulationTest {
    private static final long MILLI = 1_000_000;
    private static final int CONNECTIONS_PER_PROCESSOR = 100;

    static Stream<Arguments> shapesAndServiceMicros() {
        return Stream.of(Shape.values()).flatMap(shape -> Stream.of(5, 40).map(micros -> Arguments.of(shape, micros)));
    }

    @ParameterizedTest
    @CsvSource({"8, 5", "8, 200", "64, 5", "64, 200", "192, 5", "192, 200"})
    void reachesFullCapacitySoonAfterAStep(int size, int serviceMicros) {
        Simulation simulation = simulate(size);
        simulation.run(new Traffic(Shape.STEADY, 0.2 / size, 1000L * serviceMicros), 100 * MILLI);
        Traffic overload = new Traffic(Shape.STEADY, 1.1, 1000L * serviceMicros);
        int millis = 1;
        while (simulation.run(overload, MILLI).serviceNanos < 0.85 * size * MILLI && millis < 100) {
            millis++;
        }
        report("%d processors, %d us a request: 85%% of capacity after %d ms", size, serviceMicros, millis);
        assertThat(millis).isLessThanOrEqualTo(10);
    }

    @ParameterizedTest
    @MethodSource("shapesAndServiceMicros")
    void leavesConnectionsWhereTheyAreAndAsksFewProcessors(Shape shape, int serviceMicros) {
        expectCalm(8, shape, serviceMicros);
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("shapesAndServiceMicros")
    void doesSoOnManyProcessorsToo(Shape shape, int serviceMicros) {
        expectCalm(64, shape, serviceMicros);
        expectCalm(192, shape, serviceMicros);
    }

    private static void expectCalm(int size, Shape shape, int serviceMicros) {
        Simulation simulation = simulate(size);
        Traffic traffic = new Traffic(shape, 0.2, 1000L * serviceMicros);
        simulation.run(traffic, 2_500 * MILLI);
        Totals totals = simulation.run(traffic, 1_500 * MILLI);
        report(
                "%d processors, %s, %d us: a request moves %.4f sockets and asks %.2f processors; %.2f%% wait over 1 ms",
                size,
                shape,
                serviceMicros,
                totals.per(totals.moves),
                totals.per(totals.peerCalls),
                100 * totals.per(totals.longWaits));
        assertThat(totals.per(totals.moves)).isLessThan(0.01);
        assertThat(totals.per(totals.peerCalls)).isLessThan(5);
        assertThat(totals.per(totals.longWaits)).isLessThan(0.01);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 64, 192})
    void gathersALightLoadOnOneProcessorAgain(int size) {
        Simulation simulation = simulate(size);
        simulation.run(new Traffic(Shape.STEADY, 0.9, 5_000), 20 * MILLI);
        Traffic light = new Traffic(Shape.STEADY, 0.25 / size, 5_000);
        simulation.run(light, 3_000 * MILLI);
        Totals totals = simulation.run(light, 500 * MILLI);
        assertThat(totals.per(totals.servedByFirst)).isGreaterThan(0.99);
    }

    @Test
    void onTwoProcessorsSlowRequestsUseBothAndALightLoadOne() {
        Traffic slow = new Traffic(Shape.STEADY, 1.1, 200_000);
        double gain = (double) simulate(2).run(slow, 1_000 * MILLI).served
                / simulate(1).run(slow, 1_000 * MILLI).served;
        Totals light = simulate(2).run(new Traffic(Shape.STEADY, 0.125, 5_000), 1_000 * MILLI);
        report(
                "2 processors: %.2f times the throughput of one at 200 us; the first serves %.1f%% of 50k a second",
                gain, 100 * light.per(light.servedByFirst));
        assertThat(gain).isGreaterThan(1.8);
        assertThat(light.per(light.servedByFirst)).isGreaterThan(0.99);
    }

    private static Simulation simulate(int size) {
        return new Simulation(size, size * CONNECTIONS_PER_PROCESSOR, size);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static void report(String format, Object... values) {
        System.out.println("simulated: " + String.format(Locale.ROOT, format, values));
    }
}

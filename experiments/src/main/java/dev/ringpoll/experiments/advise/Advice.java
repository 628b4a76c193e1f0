package dev.ringpoll.experiments.advise;

import dev.ringpoll.experiments.catalog.Costs;
import dev.ringpoll.experiments.costmodel.Accuracy;
import dev.ringpoll.experiments.costmodel.FittedModel;
import dev.ringpoll.experiments.costmodel.Prediction;
import dev.ringpoll.experiments.costmodel.Traffic;
import dev.ringpoll.experiments.costmodel.Variant;
import dev.ringpoll.experiments.model.Claim;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to choose for a workload, by a measurement of it or else by the cost model.
 *
 * @param traffic of all processors together
 * @param measured of this traffic on one processor, if a run has it
 */
public record Advice(FittedModel fitted, @Nullable Measured measured, Traffic traffic, int processors) {
    /** The scheduler brings in another processor when one has next to no time to sleep. */
    private static final double UTILISATION_TO_SPREAD = 0.9;

    /** A quantity of one processor's traffic that lies outside what was measured. */
    public record Extrapolation(String quantity, double value, double least, double most) {}

    /** As few as keep up, since the scheduler packs work before it spreads it. */
    public int busyProcessors() {
        int usable = (int) Math.min(processors, traffic.connections());
        return IntStream.range(1, usable)
                .filter(busy -> fitted.model()
                                .predict(Variant.URING, traffic.sharedBy(busy))
                                .utilisation()
                        < UTILISATION_TO_SPREAD)
                .findFirst()
                .orElse(usable);
    }

    /** The measurement, if that is what the advice rests on. */
    public Optional<Measured> measurement() {
        return Optional.ofNullable(measured).filter(_ -> busyProcessors() == 1);
    }

    /** Cheapest first. */
    public List<Prediction> predictions() {
        return measurement()
                .map(found -> found.cpuMicros().entrySet().stream()
                        .map(cost -> new Prediction(
                                cost.getKey(), cost.getValue(), Math.min(1, traffic.rate() * cost.getValue() / 1e6))))
                .orElseGet(() -> Stream.of(Variant.values())
                        .filter(fitted.model()::knows)
                        .map(variant -> fitted.model().predict(variant, traffic.sharedBy(busyProcessors()))))
                .sorted(Comparator.comparingDouble(Prediction::cpuMicros))
                .toList();
    }

    /** The most requests a second that all the processors serve, if they do not slow each other down. */
    public double capacity(Prediction chosen) {
        int usable = (int) Math.min(processors, traffic.connections());
        return chosen.utilisation() == 1 && measurement().isPresent()
                ? 1e6 / chosen.cpuMicros()
                : usable
                        * fitted.model()
                                .capacity(
                                        fitted.model().knows(chosen.variant()) ? chosen.variant() : Variant.EPOLL_BEST,
                                        traffic.sharedBy(usable));
    }

    /** The default, unless a named policy saves more than the margin and more than the model's usual error. */
    public Prediction onUring() {
        Prediction byDefault = cheapest(Variant.URING::equals);
        Prediction named = cheapest(Variant::waitsInRing);
        return isClearlyCheaper(named, byDefault) ? named : byDefault;
    }

    public Prediction onEpoll() {
        return cheapest(variant -> !variant.waitsInRing());
    }

    public Prediction recommended() {
        return onUring().cpuMicros() <= onEpoll().cpuMicros() ? onUring() : onEpoll();
    }

    public boolean backendsDiffer() {
        return isClearlyCheaper(onUring(), onEpoll()) || isClearlyCheaper(onEpoll(), onUring());
    }

    /** On the workloads that the model was not fitted to. */
    public Accuracy accuracy() {
        return fitted.accuracy(Costs.TEST);
    }

    public List<Extrapolation> extrapolations() {
        return Stream.of(
                        outside("connections a processor", Traffic::connections),
                        outside("requests a second on a processor", Traffic::rate),
                        outside("requests a burst", Traffic::burst),
                        outside("bytes a request", Traffic::requestBytes),
                        outside("bytes a reply", Traffic::replyBytes),
                        outside("microseconds of work", Traffic::workMicros),
                        outside("nanoseconds added to a system call", each -> 1000 * each.extraSyscallMicros()))
                .flatMap(found -> found)
                .toList();
    }

    private Stream<Extrapolation> outside(String name, ToDoubleFunction<Traffic> quantity) {
        DoubleSummaryStatistics measured = fitted.measuredTraffic().stream()
                .mapToDouble(quantity)
                .filter(Double::isFinite)
                .summaryStatistics();
        double value = quantity.applyAsDouble(traffic.sharedBy(busyProcessors()));
        return Double.isFinite(value) && (value < measured.getMin() || value > measured.getMax())
                ? Stream.of(new Extrapolation(name, value, measured.getMin(), measured.getMax()))
                : Stream.empty();
    }

    private Prediction cheapest(Predicate<Variant> among) {
        return predictions().stream()
                .filter(each -> among.test(each.variant()))
                .findFirst()
                .orElseThrow();
    }

    private boolean isClearlyCheaper(Prediction subject, Prediction baseline) {
        double gap = baseline.cpuMicros() / subject.cpuMicros() - 1;
        // The error is NaN if the model is untested.
        return gap > Claim.COST_MARGIN
                && (measurement().isPresent() || !(gap <= accuracy().ofRatio().median()));
    }
}

package dev.ringpoll.experiments.costmodel;

import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.model.Settings;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Invented prices, and a bench whose servers cost what they predict. */
public final class Prices {
    private static final Map<Term, Double> MICROS = Map.of(
            Term.REQUEST, 4.0,
            Term.POLL, 0.3,
            Term.WAKEUP, 1.3,
            Term.LONG_SLEEP, 3.0,
            Term.KIB_MOVED, 0.13,
            Term.CONNECTIONS, 0.5,
            Term.CONNECTIONS_PER_PASS, 1.9);

    private Prices() {}

    public static CostModel model() {
        return withRatios(1.02, 1.03);
    }

    public static CostModel withRatios(double multishot, double readiness) {
        Map<Variant, Double> ratios = new EnumMap<>(Variant.class);
        Stream.of(Variant.values()).forEach(variant -> ratios.put(variant, 1.1));
        ratios.putAll(Map.of(Variant.EPOLL_BEST, 1.0, Variant.MULTISHOT, multishot, Variant.READINESS, readiness));
        return new CostModel(MICROS, ratios);
    }

    static CostModel with(Term term, double micros) {
        Map<Term, Double> prices = new EnumMap<>(MICROS);
        prices.put(term, micros);
        return new CostModel(prices, model().ratios());
    }

    public static FakeBench bench(CostModel truth) {
        return new FakeBench((settings, metrics) -> {
            String name = settings.containsKey("skip-empty-read")
                    ? "epoll-best"
                    : settings.getOrDefault("buffers", settings.get("backend"));
            Traffic traffic = Traffic.of(new Settings(new TreeMap<>(settings)));
            metrics.put(
                    "server_cpu_us",
                    truth.predict(Variant.named(name).orElseThrow(), traffic).cpuMicros());
        });
    }
}

package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Workload;
import dev.ringpoll.experiments.profile.Stacks;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.Trial;
import dev.ringpoll.experiments.subjects.TrialOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/** Invents measurements: a cost for each backend, with 1% of noise, which a test may then alter. */
public final class FakeBench implements Bench {
    public interface Twist {
        void apply(Map<String, String> settings, Map<String, Double> metrics)
                throws TrialFailedException, InterruptedException;
    }

    private static final Map<String, Double> COST = Map.of(
            "jdk",
            10.0,
            "threads",
            14.0,
            "epoll",
            6.0,
            "uring",
            4.0,
            "netty-epoll",
            7.0,
            "netty-uring",
            5.0,
            "go",
            8.0,
            "c-epoll",
            3.2,
            "c-uring",
            3.0,
            "fio",
            2.0);

    public final List<Trial> measured = new ArrayList<>();
    public Function<Map<String, String>, Optional<String>> checker = _ -> Optional.empty();
    public double capacity = Double.POSITIVE_INFINITY;
    private final Random noise = new Random(1);
    private final Twist twist;

    public FakeBench() {
        this((_, _) -> {});
    }

    public FakeBench(Twist twist) {
        this.twist = twist;
    }

    /** Scales every figure of io_uring, whose cost is otherwise two thirds of epoll's. */
    public static FakeBench scalingUring(ToDoubleFunction<Map<String, String>> factor) {
        return new FakeBench((settings, metrics) -> {
            double scale = settings.get("backend").equals("uring") ? factor.applyAsDouble(settings) : 1;
            metrics.replaceAll((_, value) -> value * scale);
        });
    }

    @Override
    public Optional<String> check(Trial trial) {
        return checker.apply(trial.settings().values());
    }

    @Override
    public List<TrialOutcome> measure(List<Trial> round) throws InterruptedException {
        var outcomes = new ArrayList<TrialOutcome>();
        for (Trial trial : round) {
            try {
                outcomes.add(measure(trial));
            } catch (TrialFailedException e) {
                outcomes.add(new TrialOutcome.Failure(e.getMessage()));
            }
        }
        return outcomes;
    }

    private Measurement measure(Trial trial) throws TrialFailedException, InterruptedException {
        measured.add(trial);
        double cost = COST.getOrDefault(trial.settings().values().getOrDefault("backend", "uring"), 9.0)
                * (0.99 + noise.nextDouble() / 50);
        var metrics = new TreeMap<String, Double>();
        for (Metric metric : Metric.values()) {
            metrics.put(metric.column(), cost);
        }
        metrics.keySet().removeIf(name -> name.matches("p\\d+_us"));
        metrics.put("requests_per_s", 1e6 / cost);
        metrics.put("steal_percent", 0.0);
        twist.apply(trial.settings().values(), metrics);
        if (trial.settings().values().containsKey("rate")) {
            metrics.put(
                    "requests_per_s",
                    Math.min(Double.parseDouble(trial.settings().values().get("rate")), capacity));
        }
        var intervals = new ArrayList<Histogram>();
        if (trial.settings().values().containsKey("rate")) {
            var latency = new Histogram(3);
            double scaleNanos = 10_000 * metrics.get("server_cpu_us");
            for (int i = 1; i <= 1000; i++) {
                latency.recordValue((long) (scaleNanos / Math.sqrt(i / 1000.0)));
            }
            intervals.add(latency);
            metrics.put("p50_us", latency.getValueAtPercentile(50) / 1000.0);
            metrics.put("p99_us", latency.getValueAtPercentile(99) / 1000.0);
        }
        String jmh = trial.workload() == Workload.MICRO ? "[{\"jvm\":\"/opt/java\",\"mode\":\"avgt\"}]" : null;
        if (trial.settings().values().containsKey("profile-cpu")) {
            var stacks = new Stacks(new TreeMap<>(Map.of("main;el0_svc_[k]", 3L, "main;<img src=\"x\">", 1L)));
            metrics.put(Stacks.SAMPLES, 4.0);
            return new Measurement(metrics, intervals, jmh, stacks);
        }
        return new Measurement(metrics, intervals, jmh, null);
    }
}

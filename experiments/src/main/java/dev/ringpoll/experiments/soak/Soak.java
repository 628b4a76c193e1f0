package dev.ringpoll.experiments.soak;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs a soak test. The runtimes stay open throughout, since closing one would hide what it leaked. */
final class Soak implements AutoCloseable {
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(20);
    private static final Duration PROGRESS_EVERY = Duration.ofSeconds(30);
    private static final Duration SETTLE_LIMIT = Duration.ofSeconds(20);

    private static final int PROCESSORS = 2;

    private final List<IoRuntime> runtimes = new ArrayList<>();
    private final Map<String, Churn> churns = new LinkedHashMap<>();
    private final PrintWriter out;

    Soak(Map<String, IoRuntime.Builder> contestants, PrintWriter out) throws IOException {
        this.out = out;
        try {
            for (Map.Entry<String, IoRuntime.Builder> contestant : contestants.entrySet()) {
                IoRuntime io = contestant
                        .getValue()
                        .processors(PROCESSORS)
                        // Carriers then end all the time.
                        .spareKeepAlive(Duration.ZERO)
                        .start();
                runtimes.add(io);
                churns.put(contestant.getKey(), new Churn(io));
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Returns what went wrong. */
    List<String> run(Duration duration) throws IOException, InterruptedException {
        return run(duration, SETTLE_LIMIT, () -> {});
    }

    /** {@code afterWarmUp} runs once the starting footprint is taken. */
    List<String> run(Duration duration, Duration settleLimit, Runnable afterWarmUp)
            throws IOException, InterruptedException {
        say("Warming up: " + String.join(", ", churns.keySet()));
        List<String> failures = churn(Collections.min(List.of(duration, LONGEST_WARM_UP)));
        if (!failures.isEmpty()) {
            return failures;
        }
        awaitSparesGone();
        Footprint start = Footprint.measure(runtimes);
        afterWarmUp.run();

        Duration left = duration;
        while (left.isPositive() && failures.isEmpty()) {
            say(left.toSeconds() + " s left; "
                    + churns.values().stream().mapToLong(Churn::connections).sum() + " connections so far");
            Duration round = Collections.min(List.of(left, PROGRESS_EVERY));
            failures.addAll(churn(round));
            left = left.minus(round);
        }

        // Spare carriers, kernel workers and the compiler's scratch memory all go away some time after the load does.
        long giveUp = System.nanoTime() + settleLimit.toNanos();
        Footprint end = Footprint.measure(runtimes);
        while (!end.leaksSince(start).isEmpty() && System.nanoTime() - giveUp < 0) {
            Thread.sleep(250);
            end = Footprint.measure(runtimes);
        }
        churns.forEach((name, churn) -> say(name + ": " + churn.summary()));
        say(end.tableSince(start));
        failures.addAll(end.leaksSince(start));
        return failures;
    }

    private List<String> churn(Duration time) throws InterruptedException {
        churns.values().forEach(Churn::start);
        Thread.sleep(time);
        churns.values().forEach(Churn::requestStop);
        List<String> failures = new ArrayList<>();
        for (Map.Entry<String, Churn> churn : churns.entrySet()) {
            churn.getValue().awaitStop().forEach(failure -> failures.add(churn.getKey() + ": " + failure));
        }
        return failures;
    }

    /** Spare carriers in the starting footprint would hide the same number of leaked threads. */
    private void awaitSparesGone() throws InterruptedException {
        long giveUp = System.nanoTime() + SETTLE_LIMIT.toNanos();
        do {
            Thread.sleep(100);
        } while (runtimes.stream().anyMatch(io -> io.stats().get(Counter.CARRIERS) > PROCESSORS)
                && System.nanoTime() - giveUp < 0);
    }

    private void say(String line) {
        out.println(line);
        out.flush();
    }

    @Override
    public void close() {
        runtimes.forEach(IoRuntime::close);
    }
}

package dev.ringpoll.experiments.results;

import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.model.Profile;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Stage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * {@code manifest.json}: what was planned, and where it ran.
 *
 * @param runs how many rows {@code results.csv} has at least, which shows a file that was cut short
 * @param stealLimitPercent what was measured under more steal time than this was measured again
 */
public record Manifest(
        int formatVersion,
        String started,
        String command,
        Profile profile,
        long seed,
        double stealLimitPercent,
        int runs,
        List<Entry> experiments) {

    public static final int FORMAT_VERSION = 2;

    /**
     * One experiment as declared before measuring, and what the runner has settled since.
     *
     * @param rates offered rates, by {@link #key} of stage and point
     * @param picks whom a "best of" contestant stands for, by key of stage, point and contestant
     * @param unavailable why this machine cannot run a contestant, by the same key
     */
    public record Entry(
            Environment environment,
            SortedMap<String, Long> rates,
            SortedMap<String, String> picks,
            SortedMap<String, String> unavailable,
            Experiment declaration) {

        public static Entry of(Experiment declaration, Environment environment) {
            return new Entry(environment, new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), declaration);
        }

        public String name() {
            return declaration.name();
        }
    }

    public static Manifest starting(
            String command, Profile profile, long seed, double stealLimitPercent, List<Entry> entries) {
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        return new Manifest(FORMAT_VERSION, now, command, profile, seed, stealLimitPercent, 0, entries);
    }

    public static String key(Stage stage, Settings point) {
        return stage.name() + "/" + point;
    }

    public static String key(Stage stage, Settings point, String contestant) {
        return key(stage, point) + "/" + contestant;
    }

    public Optional<Entry> entry(String name) {
        return experiments.stream().filter(entry -> entry.name().equals(name)).findFirst();
    }

    /** Replaces the entry of the same name, or adds this one at the end. */
    public Manifest with(Entry entry) {
        var entries = new ArrayList<>(experiments);
        entry(entry.name()).ifPresentOrElse(old -> entries.set(entries.indexOf(old), entry), () -> entries.add(entry));
        return new Manifest(formatVersion, started, command, profile, seed, stealLimitPercent, runs, entries);
    }

    Manifest withRuns(int count) {
        // Whatever is saved may have what only this version knows.
        return new Manifest(FORMAT_VERSION, started, command, profile, seed, stealLimitPercent, count, experiments);
    }
}

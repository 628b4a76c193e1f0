package dev.ringpoll.experiments.results;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.profile.Stacks;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.apache.commons.io.function.Uncheck;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The contents of a result folder at one moment.
 *
 * @param warnings what a reader must know before trusting the figures
 */
public record Results(Path folder, Manifest manifest, List<Run> runs, List<String> warnings) {
    public static final String REPORT = "report.html";

    /** Where the run that comes with ringpoll is, in a checkout and in the jar. */
    private static final String STORED_RUN = "paper/results";

    static final String MANIFEST = "manifest.json";
    static final String CSV = "results.csv";
    static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .changeDefaultNullHandling(_ -> JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
            .build();

    public static Results read(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new ResultFolderException(
                    folder,
                    (Files.exists(folder) ? "is a file" : "does not exist") + "; name a folder that `run` wrote");
        }
        Manifest manifest = readManifest(folder.resolve(MANIFEST));
        Path csv = folder.resolve(CSV);
        if (!Files.isRegularFile(csv)) {
            throw new ResultFolderException(csv, "is missing; copy the whole result folder");
        }
        ResultsCsvReader.Contents contents = ResultsCsvReader.read(csv);
        checkAgainst(manifest, contents.runs(), csv);
        List<Long> changed = contents.changedLines();
        List<String> warnings = changed.isEmpty()
                ? List.of()
                : List.of(CSV + ": " + changed.size()
                        + " of its rows no longer hold what was measured, the first on line "
                        + changed.getFirst() + ". They were edited, or a spreadsheet rounded or reformatted them."
                        + " The figures come from the changed values; restore the file to get the measured ones.");
        return new Results(folder, manifest, contents.runs(), warnings);
    }

    /** The run that comes with ringpoll, without its logs. */
    public static Results stored() {
        return Stored.RESULTS;
    }

    /** Read on first use. */
    private static final class Stored {
        static final Results RESULTS = Uncheck.get(Results::readStored);
    }

    private static Results readStored() throws IOException {
        Path code = Build.running().code();
        try (FileSystem jar = Files.isDirectory(code) ? null : FileSystems.newFileSystem(code)) {
            Results whole = read(jar == null ? code.resolve(STORED_RUN) : jar.getPath(STORED_RUN));
            List<Run> runs = whole.runs.stream()
                    .map(run -> run.without(Run.LATENCY_SAMPLES))
                    .toList();
            return new Results(Path.of(STORED_RUN), whole.manifest, runs, whole.warnings);
        }
    }

    /** All latencies of a run, in nanoseconds; empty if it recorded none. */
    public Histogram latency(Run run) throws IOException {
        Double samples = run.metrics().get(Run.LATENCY_SAMPLES);
        return samples == null ? new Histogram(3) : new RunLogs(folder, run.number()).readLatency(samples.longValue());
    }

    public Stacks stacks(Run run) throws IOException {
        return new RunLogs(folder, run.number()).readStacks();
    }

    /** The runs in the form of {@code results.csv}. */
    public String csv() {
        return new ResultsCsv(runs).text();
    }

    private static Manifest readManifest(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new ResultFolderException(
                    file, "is missing, so this is not a result folder; name one that `run` wrote");
        }
        try {
            JsonNode tree = JSON.readTree(Files.readAllBytes(file));
            if (!tree.path("formatVersion").isInt()) {
                throw new ResultFolderException(file, "has no formatVersion: it is cut short, or is not ringpoll's");
            }
            int version = tree.path("formatVersion").intValue();
            if (version > Manifest.FORMAT_VERSION) {
                throw new ResultFolderException(
                        file,
                        "has format version " + version + ", and this build reads up to " + Manifest.FORMAT_VERSION
                                + "; use a newer ringpoll");
            }
            if (version == 1) {
                Format1.migrate(tree);
            }
            tree.path("experiments").forEach(entry -> Environment.migrate(entry.path("environment")));
            return JSON.treeToValue(tree, Manifest.class);
        } catch (JacksonException e) {
            throw new ResultFolderException(file, "is cut short or damaged: " + e.getOriginalMessage());
        }
    }

    private static void checkAgainst(Manifest manifest, List<Run> runs, Path csv) throws ResultFolderException {
        if (runs.size() < manifest.runs()) {
            throw new ResultFolderException(
                    csv, "is cut short: it has " + runs.size() + " runs, and " + MANIFEST + " says " + manifest.runs());
        }
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            if (run.number() != i + 1) {
                throw new ResultFolderException(
                        csv, run.number() > i ? "lacks run " + (i + 1) : "has run " + run.number() + " twice");
            }
            boolean declared = manifest.entry(run.experiment()).stream()
                    .flatMap(entry -> entry.declaration().stages().stream())
                    .anyMatch(stage -> declares(stage, run));
            if (!declared) {
                throw new ResultFolderException(
                        csv,
                        "run " + run.number() + " is of '" + run.contestant() + "' at '" + run.point() + "' in "
                                + run.experiment() + "/" + run.stage() + ", which " + MANIFEST + " does not declare");
            }
        }
    }

    private static boolean declares(Stage stage, Run run) {
        return stage.name().equals(run.stage())
                && stage.points().contains(run.point())
                && stage.contestants().stream().anyMatch(it -> it.name().equals(run.contestant()));
    }
}

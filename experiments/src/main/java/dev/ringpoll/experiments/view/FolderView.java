package dev.ringpoll.experiments.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.advise.Choices;
import dev.ringpoll.experiments.analysis.Change;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.analysis.Knee;
import dev.ringpoll.experiments.model.Experiment;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A result folder, as the terminal, the page and the paper see it.
 *
 * @param number its place among the folders of a report, from 1
 * @param label tells it from the others; empty if it is the only one
 */
public record FolderView(int number, String label, Results results, List<Findings> findings) {
    public static FolderView of(Results results) throws IOException {
        return of(List.of(results)).getFirst();
    }

    public static List<FolderView> of(List<Results> folders) throws IOException {
        var views = new ArrayList<FolderView>();
        for (Results results : folders) {
            int number = views.size() + 1;
            Path name = results.folder().toAbsolutePath().normalize().getFileName();
            views.add(new FolderView(
                    number, folders.size() == 1 ? "" : number + ": " + name, results, Findings.of(results)));
        }
        return views;
    }

    /** In the order of measuring. */
    public List<ExperimentView> experiments() {
        return findings.stream().map(each -> new ExperimentView(this, each)).toList();
    }

    public @Nullable ExperimentView experiment(String name) {
        return Findings.named(findings, List.of(name))
                .map(found -> new ExperimentView(this, found))
                .orElse(null);
    }

    public List<ClaimView> claims() {
        return experiments().stream()
                .flatMap(experiment -> experiment.claims().stream())
                .toList();
    }

    /** The same situations in the same order, whatever the folder holds. */
    public List<ChoiceView> choices() {
        return Choices.of(findings).stream()
                .map(choice -> {
                    ExperimentView measured = experiment(choice.experiment());
                    return new ChoiceView(choice, measured == null ? List.of() : measured.view(choice.evidence()));
                })
                .toList();
    }

    public List<Answer> answers() {
        return new Answers(this).all();
    }

    /** This folder's ratios to an earlier one, wherever their points match. */
    public Table against(FolderView earlier) {
        var table = new Table.Builder<Change>();
        table.words("stage", Change::stage);
        table.words("point", change -> change.after().point().toString());
        table.words("contestant", change -> change.after().label());
        table.words("metric", change -> change.metric().label());
        table.numbers("ratio", change -> Optional.of(Words.withInterval(change.ratio())));
        return table.of(Change.between(earlier.findings, findings));
    }

    public String caveatAgainst(FolderView earlier) {
        return "These runs are not paired, so the 95% intervals leave out what changed on the machine between them."
                + (manifest().formatVersion() == earlier.manifest().formatVersion()
                        ? ""
                        : " The folders differ in format, and so in method.");
    }

    /** Server CPU per request in a stage, named as {@code experiment/stage} of this folder or of the stored run. */
    public Slice stage(String name) {
        return Slice.of(findings, name);
    }

    public List<Knee> knees() {
        return findings.stream().flatMap(each -> Knee.of(each).stream()).toList();
    }

    public Manifest manifest() {
        return results.manifest();
    }

    public List<Environment> environments() {
        return findings.stream().map(Findings::environment).distinct().toList();
    }

    /** The server of {@code load} may be on another host too. */
    public boolean overLoopback() {
        return experiment(Experiment.OF_LOAD) == null
                && environments().stream().allMatch(each -> each.generator() == null);
    }

    /** How many runs have a status: ok, repeated or failed. */
    public long runs(String status) {
        return results.runs().stream()
                .filter(run -> run.status().toString().equals(status))
                .count();
    }

    /** A valid run's note is its peer's name and version. */
    public List<String> peerVersions() {
        return results.runs().stream()
                .filter(run -> run.status() == Run.Status.OK && !run.note().isEmpty())
                .map(Run::note)
                .distinct()
                .sorted()
                .toList();
    }

    /** How many cells lack some of their runs. */
    public long incompleteCells() {
        return experiments().stream()
                .flatMap(experiment -> experiment.stages().stream())
                .flatMap(view -> view.cells().stream()
                        .filter(cell -> cell.runs().size() < view.stage().repetitions()))
                .count();
    }

    public String csvInBase64() {
        return Base64.getEncoder().encodeToString(results.csv().getBytes(UTF_8));
    }
}

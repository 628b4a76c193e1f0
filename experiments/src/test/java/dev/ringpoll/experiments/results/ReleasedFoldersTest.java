package dev.ringpoll.experiments.results;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.advise.Choice;
import dev.ringpoll.experiments.advise.Choices;
import dev.ringpoll.experiments.analysis.Cell;
import dev.ringpoll.experiments.analysis.Estimate;
import dev.ringpoll.experiments.analysis.Evidence;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.model.Claim;
import dev.ringpoll.experiments.model.Metric;
import dev.ringpoll.experiments.model.Source;
import dev.ringpoll.experiments.model.Stage;
import dev.ringpoll.experiments.model.Verdict;
import dev.ringpoll.experiments.profile.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Folders that releases wrote, with the verdicts and estimates that each release drew from its own. Every later build
 * must open them whole and draw the same. Neither is ever to be regenerated.
 */
class ReleasedFoldersTest {
    private static final String NOT_ASKED_BY_THE_FIRST_RELEASE = "one uncached read at a time";
    private static final Path SECOND_RELEASE = Path.of("src/test/resources/release-0.2.0");

    @ParameterizedTest
    @CsvSource({
        "src/test/resources/release-0.1.0, src/test/resources/release-0.1.0-verdicts.txt",
        "src/test/resources/format-1, src/test/resources/format-1-verdicts.txt"
    })
    void aReleasedFolderOpensWholeAndKeepsItsVerdicts(Path folder, Path expected, @TempDir Path scratch)
            throws IOException {
        Results results = Results.read(folder);
        assertThat(results.warnings()).isEmpty();
        assertThat(results.runs()).hasSize(results.manifest().runs());
        assertThat(verdicts(Findings.of(results), Set.of(NOT_ASKED_BY_THE_FIRST_RELEASE)))
                .containsExactlyElementsOf(Files.readAllLines(expected));

        Invocation report = Invocation.report(folder, "--tables", "--out", scratch.resolve("report.html"));
        assertThat(report.status()).as(report.err()).isZero();
        assertThat(report.out()).contains("== backends", "== gap", "== micro").doesNotContain("unfinished", "FAILED");

        Invocation paper =
                Invocation.ofWords(Stream.of("paper", folder.toString(), "--sources", "../paper", "--check"));
        assertThat(paper.output()).contains("Checked sentences: ");
    }

    @Test
    void theReleasesFullRunKeepsItsTargetsAndTheSourcesOfItsClaims() throws IOException {
        List<Findings> folder = Findings.of(Results.read(Path.of("src/test/resources/release-0.1.0")));

        assertThat(folder.stream()
                        .flatMap(findings -> findings.targets().stream())
                        .collect(Collectors.groupingBy(Findings.OfClaim::verdict, Collectors.counting())))
                .isEqualTo(Map.of(Verdict.MET, 13L, Verdict.MISSED, 12L, Verdict.UNDECIDED, 3L));
        assertThat(folder.stream()
                        .flatMap(findings -> findings.claims().stream())
                        .map(found -> found.claim().source())
                        .distinct())
                .containsExactlyInAnyOrder(
                        new Source(Source.Kind.THREAD, "golang/go#31908, 2019", false),
                        new Source(Source.Kind.THREAD, "golang/go#31908, 2024", false),
                        new Source(Source.Kind.THREAD, "golang/go#31908", true),
                        Claim.OURS,
                        new Source(Source.Kind.OTHER_GO_ISSUE, "golang/go#65064", true),
                        Source.of("OpenJDK Loom's notes on io_uring"));
    }

    @Test
    void aQuestionThatTheReleaseDidNotAskIsUndecidedOnItsSingleRun() throws IOException {
        List<Findings> folder = Findings.of(Results.read(Path.of("src/test/resources/release-0.1.0")));

        assertThat(Choices.of(folder))
                .filteredOn(choice -> choice.situation().equals(NOT_ASKED_BY_THE_FIRST_RELEASE))
                .singleElement()
                .satisfies(choice -> {
                    assertThat(choice.pick()).isEqualTo("undecided");
                    assertThat(choice.evidence())
                            .extracting(evidence -> evidence.point().toString())
                            .containsExactly("depth=1 direct=true payload=4096");
                });
    }

    @ParameterizedTest
    @CsvSource({"run, == backends", "compare, c-epoll", "failed, died with exit status 3", "load, uring"})
    void aFolderOfTheSecondReleaseOpensWholeAndKeepsItsFiguresAndVerdicts(
            String name, String reported, @TempDir Path scratch) throws IOException {
        Path folder = SECOND_RELEASE.resolve(name);
        Results results = Results.read(folder);
        assertThat(results.manifest().formatVersion()).isEqualTo(2);
        assertThat(results.warnings()).isEmpty();
        assertThat(results.runs()).hasSize(results.manifest().runs());
        assertThat(results.csv()).isEqualTo(Files.readString(folder.resolve(Results.CSV)));
        assertThat(verdicts(Findings.of(results), Set.of()))
                .containsExactlyElementsOf(Files.readAllLines(SECOND_RELEASE.resolve(name + "-verdicts.txt")));
        assertThat(figures(results))
                .containsExactlyElementsOf(Files.readAllLines(SECOND_RELEASE.resolve(name + "-figures.txt")));

        Invocation report = Invocation.report(folder, "--tables", "--out", scratch.resolve("report.html"));
        assertThat(report.status()).as(report.err()).isZero();
        assertThat(report.out()).contains(reported);
    }

    /** Each cell's marks and columns, and what its runs' latency logs and stacks hold. */
    private static List<String> figures(Results results) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Findings findings : Findings.of(results)) {
            for (Stage stage : findings.stages()) {
                for (Cell cell : findings.cells().of(stage)) {
                    lines.add(findings.experiment().name() + "/" + stage.name() + " " + cell.label() + " at "
                            + cell.point() + " " + cell.marks());
                    for (Metric metric : stage.columns()) {
                        cell.estimate(metric).ifPresent(estimate -> lines.add("  " + metric.column() + text(estimate)));
                    }
                    if (cell.latency().getTotalCount() > 0) {
                        lines.add("  latencies: " + cell.latency().getTotalCount() + ", the longest "
                                + cell.latency().getMaxValue());
                    }
                    for (Run run : cell.runs()) {
                        if (run.metrics().containsKey(Stacks.SAMPLES)) {
                            lines.add("  stacks: "
                                    + DigestUtils.sha256Hex(results.stacks(run).toString()));
                        }
                    }
                }
            }
        }
        return lines;
    }

    private static List<String> verdicts(List<Findings> folder, Set<String> notAsked) {
        List<String> lines = new ArrayList<>();
        for (Findings findings : folder) {
            for (Findings.OfClaim claim : findings.claims()) {
                lines.add(claim.verdict().name() + " " + findings.experiment().name() + ": "
                        + claim.claim().text());
                claim.evidence().forEach(evidence -> lines.add(line(evidence)));
            }
        }
        for (Choice choice : Choices.of(folder)) {
            if (notAsked.contains(choice.situation())) {
                continue;
            }
            lines.add(choice.standing() + " " + choice.topic() + ", " + choice.situation() + ": " + choice.pick());
            choice.evidence().forEach(evidence -> lines.add(line(evidence)));
        }
        return lines;
    }

    private static String line(Evidence evidence) {
        Estimate effect = evidence.effect();
        return "  " + evidence.outcome() + " at " + evidence.point() + (effect == null ? "" : text(effect));
    }

    private static String text(Estimate estimate) {
        return String.format(
                Locale.ROOT,
                ": %.4g [%.4g, %.4g] n=%d",
                estimate.value(),
                estimate.low(),
                estimate.high(),
                estimate.samples());
    }
}

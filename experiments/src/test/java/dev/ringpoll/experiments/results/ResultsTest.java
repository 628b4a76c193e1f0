package dev.ringpoll.experiments.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.ringpoll.experiments.cli.Invocation;
import dev.ringpoll.experiments.measure.FakeBench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ResultsTest {
    @TempDir
    static Path original;

    @TempDir
    Path folder;

    private static String tables;

    @BeforeAll
    static void measure() {
        String out = Invocation.run(new FakeBench(), original, "scheduling --profile smoke --repetitions 2")
                .out();
        tables = out.substring(out.indexOf("\n=="), out.indexOf("Report:"));
    }

    @BeforeEach
    void copy() throws IOException {
        FileUtils.copyDirectory(original.toFile(), folder.toFile());
    }

    static Stream<Named<UnaryOperator<String>>> savedAgain() {
        return Stream.of(
                named("untouched", csv -> csv),
                named("BOM and CRLF", csv -> "\uFEFF" + csv.replace("\n", "\r\n")),
                named(
                        "semicolons and decimal commas",
                        csv -> csv.replace(',', ';').replace('.', ',')),
                named("tabs", csv -> csv.replace(',', '\t')),
                named("every cell quoted", csv -> csv.replaceAll("[^,\n]+", "\"$0\"")),
                named("title and empty rows", csv -> "My experiment,,\n\n" + csv + ",,,\n"),
                named("padded decimals", csv -> csv.replaceAll("\\.\\d+", "$000")),
                named("a column of remarks", csv -> csv.replace("\n", ",seen\n")),
                named("headings as words", csv -> csv.replace("server_cpu_us", "Server CPU us")),
                named("rows sorted", ResultsTest::reversed));
    }

    @ParameterizedTest
    @MethodSource("savedAgain")
    void aSpreadsheetsCopyGivesTheSameReport(UnaryOperator<String> save) throws IOException {
        edit("results.csv", save);
        Invocation report = Invocation.report(folder);

        assertThat(report.err()).isEmpty();
        assertThat(report.out()).startsWith(tables);
    }

    @Test
    void roundedValuesAreNeverTakenForMeasuredOnes() throws IOException {
        edit("results.csv", csv -> csv.replaceAll("(\\.\\d)\\d+", "$1"));

        assertThat(Invocation.report(folder).err())
                .contains("results.csv", "no longer hold what was measured", "line 2");
        assertThat(folder.resolve("report.html")).content().contains("no longer hold what was measured");
        assertThat(Invocation.of(new FakeBench(), "run", "--resume", folder).err())
                .contains("cannot be resumed");
    }

    static Stream<Arguments> damaged() {
        String log = "latency/00015.hlog";
        return Stream.of(
                damage("results.csv", "line 79 is cut short", text -> text.substring(0, text.length() - 3)),
                damage("results.csv", "has 77 runs, and manifest.json says 78", text -> text.replaceFirst(".*\n$", "")),
                damage("results.csv", "has no header row", _ -> ""),
                damage(
                        "results.csv",
                        "has run 1 twice",
                        text -> text + text.lines().toList().get(1)),
                damage(
                        "results.csv",
                        "no grouping",
                        text -> text.replaceFirst(",(\\d{3})(\\d{3}[.\\d]*)", ",\"$1,$2\"")),
                damage("results.csv", "does not declare", text -> text.replace(",uring,", ",kqueue,")),
                damage("manifest.json", "cut short", text -> text.substring(0, 500)),
                damage("manifest.json", "has no formatVersion", _ -> ""),
                damage("manifest.json", "damaged", _ -> "{\"formatVersion\": 1}"),
                damage(
                        "manifest.json",
                        "damaged",
                        text -> text.replaceFirst("\"question\" : \".*\"", "\"question\" : null")),
                damage("manifest.json", "use a newer ringpoll", text -> text.replaceFirst(": 2,", ": 3,")),
                damage(log, "cut short", text -> text.substring(0, text.length() - 40)),
                damage(log, "cut short", _ -> ""));
    }

    @ParameterizedTest
    @MethodSource("damaged")
    void damageIsNamedWithItsFile(String file, String cause, UnaryOperator<String> harm) throws IOException {
        edit(file, harm);
        Invocation report = Invocation.report(folder);

        assertThat(report.status()).isNotZero();
        assertThat(report.err()).contains(file, cause).hasLineCount(1);
        assertThat(folder.resolve("report.html")).hasSameBinaryContentAs(original.resolve("report.html"));
    }

    @Test
    void whatIsNoResultFolderIsSaidToBeNone() {
        assertThat(Invocation.report(folder.resolve("latency")).err()).contains("manifest.json", "not a result folder");
        assertThat(Invocation.report(folder.resolve("absent")).err()).contains("absent: does not exist");
        assertThat(Invocation.report(folder.resolve("results.csv")).err()).contains("is a file");
        assertThat(Invocation.report(folder, "--out", folder.resolve("results.csv"))
                        .err())
                .contains("ends in .html");
    }

    private static Arguments damage(String file, String cause, UnaryOperator<String> harm) {
        return arguments(file, cause, harm);
    }

    private static String reversed(String csv) {
        List<String> lines = new ArrayList<>(csv.lines().toList());
        Collections.reverse(lines.subList(1, lines.size()));
        return String.join("\n", lines);
    }

    private void edit(String name, UnaryOperator<String> change) throws IOException {
        Path file = folder.resolve(name);
        Files.writeString(file, change.apply(Files.readString(file)));
    }
}

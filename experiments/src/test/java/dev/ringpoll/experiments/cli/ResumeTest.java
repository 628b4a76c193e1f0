package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.results.Manifest;
import dev.ringpoll.experiments.results.ResultFolder;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.results.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResumeTest {
    @TempDir
    Path folder;

    @Test
    void aResumedRunMeasuresTheUnfinishedRoundsInOrderAtTheSameRates() {
        String command = "applications --profile smoke --seed 3 --stages echo,tls,jedis,pgjdbc,httpcore-latency";
        var whole = new FakeBench();
        Invocation.run(whole, folder.resolve("whole"), command);
        Path parts = folder.resolve("in parts");
        Invocation first = Invocation.run(interruptedAfter(22), parts, command);
        var rest = new FakeBench((_, metrics) -> metrics.put("requests_per_s", 1.0));

        assertThat(first.status()).isEqualTo(130);
        assertThat(first.err()).contains("ringpoll run --resume '" + parts + "'");
        assertThat(Invocation.report(parts).out()).contains("not measured");
        assertThat(Invocation.of(rest, "run", "--resume", parts).status()).isZero();
        assertThat(rest.measured).isEqualTo(whole.measured.subList(21, 25));
    }

    @Test
    void flagsShapeAnAddedExperimentButNeverOneThatTheFolderHas() throws IOException {
        Invocation.run(new FakeBench(), folder, "files --profile smoke");
        Invocation added =
                Invocation.of(new FakeBench(), "run", "--resume", folder, "scheduling", "--repetitions", "3");
        Invocation changed = Invocation.of(new FakeBench(), "run", "--resume", folder, "files", "--repetitions", "3");

        assertThat(added.status()).isZero();
        assertThat(changed.status()).isEqualTo(2);
        assertThat(changed.err()).contains("only named experiments that it lacks");
        Manifest manifest = Results.read(folder).manifest();
        assertThat(manifest.entry("scheduling")
                        .orElseThrow()
                        .declaration()
                        .stage("parked")
                        .repetitions())
                .isEqualTo(3);
        assertThat(manifest.entry("files")
                        .orElseThrow()
                        .declaration()
                        .stage("deep")
                        .repetitions())
                .isEqualTo(1);
    }

    @Test
    void anotherBuildMayStartAnExperimentButNotFinishOne() throws IOException {
        Invocation.run(interruptedAfter(16), folder, "backends files --profile smoke");
        Path manifest = folder.resolve("manifest.json");
        Files.writeString(manifest, Files.readString(manifest).replaceAll("(\"build\" : \")\\w+", "$1older"));
        Invocation resumed = Invocation.of(new FakeBench(), "run", "--resume", folder);

        assertThat(resumed.status()).isEqualTo(2);
        assertThat(resumed.err()).contains("cannot resume backends: the build was older");
        Results results = Results.read(folder);
        assertThat(results.runs())
                .filteredOn(run -> run.experiment().equals("backends"))
                .hasSize(15);
        assertThat(results.runs()).extracting(Run::experiment).contains("files");
        assertThat(results.manifest().entry("files").orElseThrow().environment().build())
                .isNotEqualTo("older");
    }

    @Test
    void restartMeasuresAnewOnlyWhatAnotherMachineLeftUnfinished() throws IOException {
        Invocation.run(new FakeBench(), folder, "files --profile smoke");
        Invocation.of(interruptedAfter(18), "run", "--resume", folder, "applications");
        Path manifest = folder.resolve("manifest.json");
        Files.writeString(manifest, Files.readString(manifest).replaceAll("(\"machine\" : \")\\w+", "$1other"));
        Results before = Results.read(folder);
        var here = new FakeBench((_, metrics) -> metrics.put("requests_per_s", 1000.0));

        assertThat(Invocation.of(here, "run", "--resume", folder, "--restart").status())
                .isZero();

        Results after = Results.read(folder);
        Manifest.Entry restarted = after.manifest().entry("applications").orElseThrow();
        assertThat(here.measured).hasSize(restarted.declaration().trials());
        assertThat(restarted.environment().machine()).isNotEqualTo("other");
        assertThat(restarted.rates().values()).isNotEmpty().allMatch(rate -> rate <= 1000);
        assertThat(after.warnings()).isEmpty();
        assertThat(after.manifest().entry("files")).isEqualTo(before.manifest().entry("files"));
        assertThat(after.runs().subList(0, before.runs().size()))
                .allMatch(run ->
                        run.status() == (run.experiment().equals("files") ? Run.Status.OK : Run.Status.SUPERSEDED));
        assertThat(Invocation.of(here, "run", "--restart").err()).contains("needs --resume");
    }

    @Test
    void resumeAddsAnExperimentThatIsNamed() throws IOException {
        Invocation.run(new FakeBench(), folder, "files --profile smoke");

        assertThat(Invocation.of(new FakeBench(), "run", "--resume", folder, "scheduling")
                        .status())
                .isZero();
        assertThat(Results.read(folder).runs()).extracting(Run::experiment).containsOnly("files", "scheduling");
    }

    @Test
    void nothingIsEverOverwritten() throws IOException {
        Path used = folder.resolve("used");
        Invocation.run(new FakeBench(), used, "files --profile smoke");
        String before = Files.readString(used.resolve("results.csv"));
        LocalDateTime now = LocalDateTime.of(2030, 1, 2, 3, 4, 5);

        assertThat(Invocation.run(new FakeBench(), used, "scheduling").err()).contains("already holds results");
        assertThat(Invocation.run(new FakeBench(), folder, "scheduling").err()).contains("is not empty");
        assertThat(used.resolve("results.csv")).hasContent(before);
        assertThat(ResultFolder.newTimestamped(folder, now)).hasFileName("20300102-030405");
        assertThat(ResultFolder.newTimestamped(folder, now)).hasFileName("20300102-030405-2");
    }

    @Test
    void aRunningProcessHoldsTheFolderAndASignalLeavesItResumable() throws Exception {
        Path results = folder.resolve("results");
        Path log = folder.resolve("log");
        Process child = new ProcessBuilder(ChildJvm.of(Hanging.class)
                        .withRuntimeAccess()
                        .withFlags("-Duser.language=de")
                        .command("run", "files", "--profile=smoke", "--out=" + results))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> !child.isAlive() || Files.readString(log).contains("hanging"));
            assertThat(log).content().contains("hanging");
            assertThat(Invocation.of(new FakeBench(), "run", "--resume", results)
                            .err())
                    .contains("another run is writing");
            child.destroy();
            assertThat(child.waitFor()).isNotZero();
        } finally {
            child.destroyForcibly();
        }

        assertThat(log).content().contains("Go on with: ringpoll run --resume").doesNotContain("\tat ");
        assertThat(results.resolve("report.html")).exists();
        assertThat(Results.read(results).runs()).hasSize(8);
        assertThat(Invocation.of(new FakeBench(), "run", "--resume", results).status())
                .isZero();
    }

    private static FakeBench interruptedAfter(int trials) {
        var calls = new AtomicInteger();
        return new FakeBench((_, _) -> {
            if (calls.incrementAndGet() > trials) {
                throw new InterruptedException();
            }
        });
    }

    /** A run whose second round never ends. */
    static final class Hanging {
        public static void main(String[] args) {
            var calls = new AtomicInteger();
            var bench = new FakeBench((_, _) -> {
                if (calls.incrementAndGet() == 9) {
                    System.out.println("hanging");
                    Thread.sleep(Duration.ofMinutes(2));
                }
            });
            System.exit(Invocation.commandLine(bench).execute(args));
        }
    }
}

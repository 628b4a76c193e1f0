package dev.ringpoll.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.measure.FakeBench;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.subjects.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The name {@code epoll-best} stands for {@code epoll} with every option that a build has. */
class EpollBestTest {
    private static final Settings SPELLED_OUT =
            Settings.of("backend=epoll epoll-per-processor=true skip-empty-read=true group-writes=true");

    @ParameterizedTest
    @CsvSource({
        "epoll-best, '', epoll-best",
        "EPOLL_Best, '', epoll-best",
        "epoll-best, skip-empty-read=true, epoll-best",
        "epoll-best, skip-empty-read=false, epoll",
        "epoll-best, group-writes=false, epoll",
        "epoll-best, epoll-per-processor=false, epoll"
    })
    void serveAndCompareTurnOnEachOptionThatIsNotGiven(String name, String option, String started) throws IOException {
        Settings served = ofServe("serve echo --backend " + name + (option.isEmpty() ? "" : " --" + option));

        assertThat(served).isEqualTo(SPELLED_OUT.with(Settings.of(option))).isEqualTo(ofCompare(name + " " + option));
        try (Network network = Network.start(served)) {
            assertThat(network.runtime().backendName()).isEqualTo(started);
        }
    }

    @ParameterizedTest
    @CsvSource({"UringBackend, false", "HybridBackend, true"})
    void anotherBuildsJarIsToldTheOptionsThatItHas(String newestBackend, boolean groups, @TempDir Path folder)
            throws IOException {
        Path jar = folder.resolve("other.jar");
        try (var entries = new JarOutputStream(Files.newOutputStream(jar))) {
            entries.putNextEntry(new JarEntry("dev/ringpoll/uring/" + newestBackend + ".class"));
        }

        List<String> command = ServerProcess.of(ofCompare("epoll-best jar=" + jar), Network.LOOPBACK)
                .command();
        assertThat(command).contains("--backend=epoll", "--epoll-per-processor=true", "--skip-empty-read=true");
        assertThat(command.contains("--group-writes=true")).isEqualTo(groups);
    }

    @Test
    void runStoresTheOptionsThatItStandsFor(@TempDir Path folder) throws IOException {
        Invocation run = Invocation.run(new FakeBench(), folder, "model --profile smoke --contestants EPOLL_BEST");

        assertThat(run.status()).as(run.output()).isZero();
        assertThat(Results.read(folder).runs())
                .isNotEmpty()
                .allSatisfy(
                        row -> assertThat(row.settings().without(row.point())).isEqualTo(SPELLED_OUT));
    }

    private static Settings ofServe(String arguments) {
        return SettingFlags.given(Main.commandLine()
                .parseArgs(arguments.split(" ", -1))
                .subcommand()
                .commandSpec());
    }

    private static Settings ofCompare(String contestant) {
        return ContestantSpec.parseAll(List.of(contestant)).getFirst().settings();
    }
}

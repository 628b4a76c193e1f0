package dev.ringpoll.experiments.trial;

import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * How to run a contestant's echo server in a process of its own. It must print {@code listening on HOST:PORT}, and
 * exit when its input ends. CPU, threads and resident memory are read from outside, so counters are optional.
 */
interface ServerProcess {
    String LISTENING = "listening on ";

    static ServerProcess of(Settings settings) {
        return new InJvm(settings);
    }

    List<String> command();

    default Map<String, Long> counters(ChildProcess child) throws IOException, InterruptedException {
        return Map.of();
    }

    default Map<String, Long> memory(ChildProcess child) throws IOException, InterruptedException {
        return Map.of();
    }

    /** Any contestant that {@code serve} can run. */
    record InJvm(Settings settings) implements ServerProcess {
        static long bufferBytes(Settings settings) {
            return (long) settings.number(Setting.CONNECTIONS, 64) * settings.number(Setting.READ_BUFFER, 4096);
        }

        @Override
        public List<String> command() {
            List<String> arguments = settings.only(Setting.ofServer()).toArguments();
            return Jvm.command(ServerChild.class, bufferBytes(settings), arguments);
        }

        @Override
        public Map<String, Long> counters(ChildProcess child) throws IOException, InterruptedException {
            return ControlChannel.counters(child);
        }

        @Override
        public Map<String, Long> memory(ChildProcess child) throws IOException, InterruptedException {
            return ControlChannel.memory(child);
        }
    }
}

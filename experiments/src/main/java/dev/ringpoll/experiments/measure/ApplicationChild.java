package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.applications.AcceptLoop;
import dev.ringpoll.experiments.applications.Application;
import dev.ringpoll.experiments.applications.Callers;
import dev.ringpoll.experiments.applications.Network;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.HdrHistogram.Histogram;

/**
 * The main class of either end of an application trial. Arguments: the port to call or 0 to serve, the file with the
 * secret, the seed, then settings.
 */
public final class ApplicationChild {
    private ApplicationChild() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        ControlChannel.dieOnAnyFailure();
        int port = Integer.parseInt(arguments[0]);
        Path secret = Path.of(arguments[1]);
        Settings settings = Settings.fromArguments(Arrays.copyOfRange(arguments, 3, arguments.length));
        Application application = ApplicationSubject.applicationOf(settings);
        Network network = Network.start(settings);
        if (port == 0) {
            AcceptLoop server = application.serve(network, secret);
            System.out.println(ServerProcess.LISTENING + "127.0.0.1:" + server.port());
            ControlChannel.answerUntilOrphaned(() -> SelfDrivenSubject.makeReport(server::requests, network::counters));
            return;
        }
        Callers callers = Callers.start(
                network.threads(),
                application.callers(network, port, secret),
                LoadSpec.of(settings).connections(),
                settings.number(Setting.RATE, 0),
                Long.parseLong(arguments[2]));
        ControlChannel.answerUntilOrphaned(new ControlChannel.Source() {
            @Override
            public Map<String, Long> counters() throws IOException {
                return SelfDrivenSubject.makeReport(callers::completed, network::counters);
            }

            @Override
            public Histogram latency() {
                return callers.nextInterval();
            }
        });
    }
}

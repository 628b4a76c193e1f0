package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;

/** A contestant that is listening in this JVM. */
public interface Server extends Closeable {
    /** The kernel caps this at {@code net.core.somaxconn}. */
    int BACKLOG = 4096;

    enum Protocol {
        ECHO,
        HTTP
    }

    /** @throws IllegalArgumentException if the settings do not fit together */
    static Server start(Protocol protocol, Settings settings, InetSocketAddress address) throws IOException {
        ServerRules.check(protocol, settings);
        Transport transport = ServerRules.usesRuntime(settings)
                ? settings.text(Setting.API, "heap").equals("socket")
                        ? AdapterTransport.listen(settings, address)
                        : RuntimeTransport.listen(settings, address)
                : JdkTransport.listen(settings, address);
        return BlockingServer.start(transport, protocol, settings);
    }

    InetSocketAddress address();

    /** The backend that is really running. */
    String backend();

    String backendReason();

    /** Totals since the start, and gauges. The runtime's own carry the prefix {@code count_}. */
    Map<String, Long> counters();
}

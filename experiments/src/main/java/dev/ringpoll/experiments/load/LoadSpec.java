package dev.ringpoll.experiments.load;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The traffic to send; {@link Setting} explains each part.
 *
 * @param active the connections that send requests
 * @param replyBytes 0 for a plain echo; otherwise the server speaks {@link Replies}
 * @param rate requests a second, or 0 for a closed loop
 * @param skewPercent -1 for none
 * @param http the settings of an {@link HttpExchange}, or none
 * @param sleeps whether the generator may sleep; if null, it sleeps only when it shares CPUs with the server
 */
public record LoadSpec(
        int connections,
        int active,
        int slow,
        int payloadBytes,
        int maxPayloadBytes,
        int replyBytes,
        int fanOut,
        double rate,
        int burst,
        int depth,
        long requestsPerConnection,
        int skewPercent,
        Settings http,
        @Nullable Boolean sleeps)
        implements Serializable {

    /** About as many as one address has ports. */
    private static final int MAX_CONNECTIONS = 60_000;

    private static final int SHORT_CONNECTIONS = 32;
    private static final int REQUESTS_PER_SHORT_CONNECTION = 20;

    public static LoadSpec of(Settings settings) {
        int connections = settings.number(Setting.CONNECTIONS);
        if (connections > MAX_CONNECTIONS) {
            throw new IllegalArgumentException(
                    "--connections: " + connections + " is out of range; use 1 to " + MAX_CONNECTIONS);
        }
        int fanOut = settings.number(Setting.FAN_OUT);
        int active = share(connections, settings.number(Setting.ACTIVE_PERCENT)) / fanOut;
        int payloadBytes = settings.number(Setting.PAYLOAD);
        int maxPayloadBytes = settings.number(Setting.PAYLOAD_MAX, payloadBytes);
        if (maxPayloadBytes < payloadBytes) {
            throw new IllegalArgumentException("--payload-max must be at least --payload, which is " + payloadBytes);
        }
        if (!settings.has(Setting.RATE)) {
            settings.refuse(List.of(Setting.BURST), "applies only to an open loop; add --rate");
        }
        if (settings.has(Setting.HTTP)) {
            settings.refuse(
                    Setting.from(Setting.PAYLOAD, Setting.FAN_OUT, Setting.DEPTH, Setting.SLOW_PERCENT),
                    "does not apply to --http");
        } else {
            settings.refuse(Setting.ofHttp(), "needs --http PATH");
        }
        if (replyBytes(settings) > 0) {
            settings.refuse(
                    List.of(Setting.PAYLOAD_MAX),
                    "applies only to a plain echo: a server that replies knows one size of request");
        }
        if (fanOut > 1) {
            settings.refuse(
                    List.of(Setting.ACTIVE_PERCENT, Setting.SLOW_PERCENT, Setting.REQUESTS_PER_CONNECTION),
                    "cannot be combined with --fan-out");
        }
        if (connections % fanOut != 0) {
            throw new IllegalArgumentException("--connections must be a multiple of --fan-out, and is " + connections);
        }
        return new LoadSpec(
                connections,
                active,
                share(active, settings.number(Setting.SLOW_PERCENT)),
                payloadBytes,
                maxPayloadBytes,
                replyBytes(settings),
                fanOut,
                settings.number(Setting.RATE),
                settings.number(Setting.BURST),
                settings.number(Setting.DEPTH),
                settings.given(Setting.REQUESTS_PER_CONNECTION)
                        .map(Long::valueOf)
                        .orElse(Long.MAX_VALUE),
                settings.number(Setting.SKEW_PERCENT, -1),
                settings.only(Setting.ofHttp()),
                settings.given(Setting.GENERATOR_SLEEPS).map(Boolean::valueOf).orElse(null));
    }

    /** The size of a reply, or 0 for a plain echo. Several writes or a fan-out imply replies as long as the requests. */
    public static int replyBytes(Settings settings) {
        boolean implied = settings.has(Setting.REPLY_WRITES) || settings.has(Setting.FAN_OUT);
        return settings.number(Setting.REPLY, implied ? settings.number(Setting.PAYLOAD) : 0);
    }

    public boolean isOpenLoop() {
        return rate > 0;
    }

    /** The same messages in a closed loop, on a few connections that are replaced all the time. */
    public static LoadSpec onShortConnections(Settings settings) {
        int replyBytes = replyBytes(settings);
        Settings messages = settings.only(
                Setting.ofHttp(Setting.PAYLOAD, Setting.PAYLOAD_MAX, Setting.DEPTH, Setting.GENERATOR_SLEEPS));
        return of((replyBytes == 0 ? messages : messages.with(Setting.REPLY, replyBytes))
                .with(Setting.CONNECTIONS, Math.min(settings.number(Setting.CONNECTIONS), SHORT_CONNECTIONS))
                .with(Setting.REQUESTS_PER_CONNECTION, REQUESTS_PER_SHORT_CONNECTION));
    }

    public boolean isHttp() {
        return http.has(Setting.HTTP);
    }

    boolean isEcho() {
        return replyBytes == 0;
    }

    /** Describes the expected server, for error messages. */
    String serverKind() {
        if (isHttp()) {
            return "an HTTP server";
        }
        return isEcho() ? "an echo server" : "a server with --payload " + payloadBytes + " --reply " + replyBytes;
    }

    /** One thread's part of the traffic. The parts add up to the whole. */
    LoadSpec part(int index, int parts) {
        int ownActive = split(active, index, parts);
        return new LoadSpec(
                split(connections / fanOut, index, parts) * fanOut,
                ownActive,
                split(slow, index, parts),
                payloadBytes,
                maxPayloadBytes,
                replyBytes,
                fanOut,
                rate * ownActive / active,
                burst,
                depth,
                requestsPerConnection,
                skewPercent,
                http,
                sleeps);
    }

    private static int split(int total, int index, int parts) {
        return total / parts + (index < total % parts ? 1 : 0);
    }

    private static int share(int total, int percent) {
        return Math.ceilDiv(total * percent, 100);
    }
}

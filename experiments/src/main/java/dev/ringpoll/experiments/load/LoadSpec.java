package dev.ringpoll.experiments.load;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.List;
import java.util.Optional;

/**
 * The traffic to send; {@link Setting} explains each part.
 *
 * @param active the connections that send requests
 * @param replyBytes 0 for a plain echo; otherwise the server speaks {@link Replies}
 * @param rate requests a second, or 0 for a closed loop
 * @param skewPercent -1 for none
 * @param sleeps empty to sleep only on CPUs that the server shares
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
        Optional<Boolean> sleeps) {
    public static final int DEFAULT_CONNECTIONS = 64;
    public static final int DEFAULT_PAYLOAD_BYTES = 128;

    private static final int SHORT_CONNECTIONS = 32;
    private static final int REQUESTS_A_SHORT_CONNECTION = 20;

    public static LoadSpec of(Settings settings) {
        int connections = settings.number(Setting.CONNECTIONS, DEFAULT_CONNECTIONS);
        int fanOut = settings.number(Setting.FAN_OUT, 1);
        int active = share(connections, settings.number(Setting.ACTIVE_PERCENT, 100)) / fanOut;
        int payloadBytes = settings.number(Setting.PAYLOAD, DEFAULT_PAYLOAD_BYTES);
        int maxPayloadBytes = settings.number(Setting.PAYLOAD_MAX, payloadBytes);
        if (maxPayloadBytes < payloadBytes) {
            throw new IllegalArgumentException("--payload-max must be at least --payload, which is " + payloadBytes);
        }
        if (!settings.has(Setting.RATE)) {
            settings.refuse(List.of(Setting.BURST), "applies only to an open loop; add --rate");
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
                share(active, settings.number(Setting.SLOW_PERCENT, 0)),
                payloadBytes,
                maxPayloadBytes,
                replyBytes(settings),
                fanOut,
                settings.number(Setting.RATE, 0),
                settings.number(Setting.BURST, 1),
                settings.number(Setting.DEPTH, 1),
                settings.number(Setting.REQUESTS_PER_CONNECTION)
                        .map(Long::valueOf)
                        .orElse(Long.MAX_VALUE),
                settings.number(Setting.SKEW_PERCENT, -1),
                settings.isOn(Setting.GENERATOR_SLEEPS));
    }

    /** The size of a reply, or 0 for a plain echo. Several writes or a fan-out imply replies as long as the requests. */
    public static int replyBytes(Settings settings) {
        boolean implied = settings.has(Setting.REPLY_WRITES) || settings.has(Setting.FAN_OUT);
        return settings.number(Setting.REPLY, implied ? settings.number(Setting.PAYLOAD, DEFAULT_PAYLOAD_BYTES) : 0);
    }

    public boolean isOpenLoop() {
        return rate > 0;
    }

    /** The same messages in a closed loop, on a few connections that are replaced all the time. */
    public LoadSpec withShortConnections() {
        int few = Math.min(connections, SHORT_CONNECTIONS);
        return new LoadSpec(
                few,
                few,
                0,
                payloadBytes,
                maxPayloadBytes,
                replyBytes,
                1,
                0,
                1,
                depth,
                REQUESTS_A_SHORT_CONNECTION,
                -1,
                sleeps);
    }

    boolean isEcho() {
        return replyBytes == 0;
    }

    /** For messages. */
    String serverKind() {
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
                sleeps);
    }

    private static int split(int total, int index, int parts) {
        return total / parts + (index < total % parts ? 1 : 0);
    }

    private static int share(int total, int percent) {
        return Math.ceilDiv(total * percent, 100);
    }
}

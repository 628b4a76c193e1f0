package dev.ringpoll.experiments.load;

import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import java.util.List;

/**
 * The traffic to send; {@link Setting} explains each part.
 *
 * @param rate requests a second, or 0 for a closed loop
 * @param skewPercent -1 for none
 */
public record LoadSpec(
        int connections,
        int active,
        int slow,
        int payloadBytes,
        int maxPayloadBytes,
        double rate,
        int burst,
        int depth,
        long requestsPerConnection,
        int skewPercent,
        boolean sleeps) {

    public static LoadSpec of(Settings settings) {
        int connections = settings.number(Setting.CONNECTIONS, 64);
        int active = share(connections, settings.number(Setting.ACTIVE_PERCENT, 100));
        int payloadBytes = settings.number(Setting.PAYLOAD, 128);
        int maxPayloadBytes = settings.number(Setting.PAYLOAD_MAX, payloadBytes);
        if (maxPayloadBytes < payloadBytes) {
            throw new IllegalArgumentException("--payload-max must be at least --payload, which is " + payloadBytes);
        }
        if (!settings.has(Setting.RATE)) {
            settings.refuse(List.of(Setting.BURST), "applies only to an open loop; add --rate");
        }
        return new LoadSpec(
                connections,
                active,
                share(active, settings.number(Setting.SLOW_PERCENT, 0)),
                payloadBytes,
                maxPayloadBytes,
                settings.number(Setting.RATE, 0),
                settings.number(Setting.BURST, 1),
                settings.number(Setting.DEPTH, 1),
                settings.number(Setting.REQUESTS_PER_CONNECTION)
                        .map(Long::valueOf)
                        .orElse(Long.MAX_VALUE),
                settings.number(Setting.SKEW_PERCENT, -1),
                settings.isOn(Setting.GENERATOR_SLEEPS).orElse(true));
    }

    public boolean isOpenLoop() {
        return rate > 0;
    }

    /** One thread's part of the traffic. The parts add up to the whole. */
    LoadSpec part(int index, int parts) {
        int ownActive = split(active, index, parts);
        return new LoadSpec(
                split(connections, index, parts),
                ownActive,
                split(slow, index, parts),
                payloadBytes,
                maxPayloadBytes,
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

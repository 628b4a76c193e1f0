package dev.ringpoll.experiments.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.peers.ReceiveBuffers.Ring;
import java.util.EnumSet;
import org.junit.jupiter.api.Test;

class ReceiveBuffersTest {
    @Test
    void aRingHasRoomForTwiceWhatIsInFlight() {
        ReceiveBuffers buffers = fittedTo("connections=4096", "payload=128");

        assertThat(buffers.wholeRing()).isEqualTo(new Ring(8192, 256));
        assertThat(buffers.incrementalRing()).isEqualTo(new Ring(256, 4096));
    }

    @Test
    void aRingIsBounded() {
        assertThat(fittedTo("connections=60000").wholeRing()).isEqualTo(new Ring(16_384, 256));
        assertThat(fittedTo("payload=64m").incrementalRing()).isEqualTo(new Ring(1024, 256 << 10));
    }

    @Test
    void aRequestNeverFillsTheBufferOfOneRead() {
        assertThat(fittedTo("payload=1k").bytesForOneRead()).isEqualTo(2048);
    }

    private static ReceiveBuffers fittedTo(String... settings) {
        return ReceiveBuffers.of(Settings.of(String.join(" ", settings)).checked(EnumSet.allOf(Setting.class)));
    }
}

package dev.ringpoll.experiments.applications;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Sends 128 bytes and expects them back. */
final class EchoExchange implements Exchange {
    private static final int PAYLOAD_BYTES = 128;

    private final Socket socket;
    private final byte[] sent = new byte[PAYLOAD_BYTES];
    private final byte[] received = new byte[PAYLOAD_BYTES];

    EchoExchange(Socket socket) {
        this.socket = socket;
    }

    @Override
    public void perform(long number) throws IOException {
        ByteBuffer.wrap(sent).putLong(0, number).putLong(PAYLOAD_BYTES - Long.BYTES, ~number);
        socket.getOutputStream().write(sent);
        int count = socket.getInputStream().readNBytes(received, 0, PAYLOAD_BYTES);
        if (count < PAYLOAD_BYTES || !Arrays.equals(sent, received)) {
            throw new IOException("the echo of request " + number + " was cut short or changed");
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}

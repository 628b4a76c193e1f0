package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;

/** Answers every well-formed HTTP/1.x request with one short text. */
final class HttpHandler extends Handler {
    private final int inputBytes;

    HttpHandler(Settings settings) {
        super(settings);
        inputBytes = settings.number(Setting.READ_BUFFER, 8192);
    }

    @Override
    void serve(Connection connection) throws IOException {
        new HttpSession(this, connection, inputBytes).serve();
    }

    @Override
    int heapBufferBytes() {
        return inputBytes + HttpSession.OUTPUT_BYTES;
    }
}

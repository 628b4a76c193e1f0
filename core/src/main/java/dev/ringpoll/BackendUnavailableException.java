package dev.ringpoll;

import java.io.IOException;

/** The kernel, a sandbox or a limit refuses a backend. The message gives the cause and the cure. */
public final class BackendUnavailableException extends IOException {
    public BackendUnavailableException(String message) {
        super(message);
    }
}

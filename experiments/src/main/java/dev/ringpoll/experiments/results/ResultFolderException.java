package dev.ringpoll.experiments.results;

import java.io.IOException;
import java.nio.file.Path;

/** A result folder cannot be used. The message names the file and the cause. */
public final class ResultFolderException extends IOException {
    ResultFolderException(Path file, String cause) {
        super(file + ": " + cause);
    }
}

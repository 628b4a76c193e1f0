package dev.ringpoll.experiments.host;

import java.util.Optional;
import org.junit.jupiter.api.Assumptions;

/** Skips a test that lacks something and says why. Under {@code CI=true} nothing may be missing, so there it fails. */
public final class Prerequisites {
    private Prerequisites() {}

    public static void require(boolean available, String whyNot) {
        if (available) {
            return;
        }
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            throw new AssertionError(whyNot);
        }
        System.err.println("Skipped: " + whyNot);
        Assumptions.abort(whyNot);
    }

    public static void require(Optional<String> whyUnavailable) {
        whyUnavailable.ifPresent(why -> require(false, why));
    }

    public static void requireProgram(String name) {
        require(Programs.isInstalled(name), name + " is not on the PATH; install the package " + name);
    }
}

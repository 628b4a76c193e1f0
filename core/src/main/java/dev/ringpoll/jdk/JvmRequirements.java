package dev.ringpoll.jdk;

import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Refuses a JVM that ringpoll cannot run on, before any class that would fail to initialise there is touched. */
public final class JvmRequirements {
    private static final Runtime.Version OLDEST = Runtime.Version.parse("25.0.3");

    /** The check takes milliseconds. The rest is for a machine that is overloaded or emulated. */
    private static final Duration HOOK_TIMEOUT = Duration.ofSeconds(30);

    /**
     * Only success is remembered, so a temporary failure, such as a lack of threads, does not last for the JVM's life.
     * Callers that race each run the check, which spares a lock that a pinned virtual thread could wait for.
     */
    private static volatile boolean met;

    private JvmRequirements() {}

    /**
     * Tries the JDK's scheduler hook, unless an earlier call has seen it work.
     *
     * @throws UnsupportedOperationException naming the cause, if ringpoll cannot run on this system or JDK
     * @throws IllegalStateException naming the flag, if the JVM was started without {@code --add-opens}, or denies native access
     */
    public static void check() {
        if (met) {
            return;
        }
        checkPlatform(System.getProperty("os.name"), System.getProperty("os.arch"));
        checkVersion(Runtime.version());
        checkAccess();
        checkNativeAccess();
        new HookCheck(VirtualThreads::factory, VirtualThreads::currentCarrier).run(HOOK_TIMEOUT);
        met = true;
    }

    static void checkPlatform(String os, String arch) {
        if (!"Linux".equals(os) || !("amd64".equals(arch) || "aarch64".equals(arch))) {
            throw new UnsupportedOperationException(
                    "ringpoll runs on Linux on x86-64 or aarch64, and this is " + os + " on " + arch);
        }
    }

    static void checkVersion(Runtime.Version version) {
        if (version.compareToIgnoreOptional(OLDEST) < 0) {
            throw new UnsupportedOperationException("ringpoll needs JDK " + OLDEST + " or later, since a park can hang"
                    + " on earlier ones (JDK-8369227), and this is " + version);
        }
    }

    static void checkAccess() {
        Module core = JvmRequirements.class.getModule();
        if (!Thread.class.getModule().isOpen("java.lang", core)) {
            throw new IllegalStateException("ringpoll schedules virtual threads itself, which needs the JVM flag"
                    + " --add-opens java.base/java.lang=" + (core.isNamed() ? core.getName() : "ALL-UNNAMED"));
        }
    }

    /** The JVM only warns of a missing flag, unless it was started with {@code --illegal-native-access=deny}. */
    private static void checkNativeAccess() {
        try {
            MemorySegment _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException e) {
            Module core = JvmRequirements.class.getModule();
            throw new IllegalStateException(
                    "ringpoll makes system calls itself, which needs the JVM flag --enable-native-access="
                            + (core.isNamed() ? core.getName() + ",dev.ringpoll.pool" : "ALL-UNNAMED"),
                    e);
        }
    }
}

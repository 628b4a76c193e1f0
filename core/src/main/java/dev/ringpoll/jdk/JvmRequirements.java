package dev.ringpoll.jdk;

/** Refuses a JVM that ringpoll cannot run on, before any class that would fail to initialise there is touched. */
public final class JvmRequirements {
    private JvmRequirements() {}

    public static void check() {
        String os = System.getProperty("os.name");
        String arch = System.getProperty("os.arch");
        if (!"Linux".equals(os) || !("amd64".equals(arch) || "aarch64".equals(arch))) {
            throw new UnsupportedOperationException(
                    "ringpoll runs on Linux on x86-64 or aarch64, and this is " + os + " on " + arch);
        }
        if (Runtime.version().compareToIgnoreOptional(Runtime.Version.parse("25.0.3")) < 0) {
            throw new UnsupportedOperationException("ringpoll needs JDK 25.0.3 or later, since a park can hang on"
                    + " earlier ones (JDK-8369227), and this is " + Runtime.version());
        }
        Module core = JvmRequirements.class.getModule();
        if (!Thread.class.getModule().isOpen("java.lang", core)) {
            throw new IllegalStateException("ringpoll schedules virtual threads itself, which needs the JVM flag"
                    + " --add-opens java.base/java.lang=" + (core.isNamed() ? core.getName() : "ALL-UNNAMED"));
        }
    }
}

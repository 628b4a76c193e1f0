package dev.ringpoll.jdk;

/** The JDK's modules that ringpoll uses if they are there. A minimal runtime image has only {@code java.base}. */
public final class OptionalModules {
    /** Without it, no event class can be loaded. */
    public static final boolean HAS_JFR = has("jdk.jfr");

    public static final boolean HAS_JDK_NET = has("jdk.net");

    private OptionalModules() {}

    private static boolean has(String name) {
        return ModuleLayer.boot().findModule(name).isPresent();
    }
}

package dev.ringpoll.jdk;

import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;

/**
 * Registers event classes that are marked {@code @Registered(false)}. Registering loads the flight recorder's metadata,
 * which would take a quarter of a runtime's start in programs that never record.
 */
public final class FlightEvents implements FlightRecorderListener {
    private final Class<? extends Event> type;

    private FlightEvents(Class<? extends Event> type) {
        this.type = type;
    }

    /** Registers the class now if the recorder has been started, and otherwise when it is. */
    public static void registerWhenNeeded(Class<? extends Event> type) {
        FlightRecorder.addListener(new FlightEvents(type));
    }

    @Override
    public void recorderInitialized(FlightRecorder recorder) {
        FlightRecorder.register(type);
    }
}

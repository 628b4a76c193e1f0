package dev.ringpoll.scheduler;

import dev.ringpoll.jdk.FlightEvents;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Registered;
import jdk.jfr.StackTrace;

@Name("dev.ringpoll.Handoff")
@Label("Handoff")
@Description("A processor moved to a spare carrier")
@Category("ringpoll")
@StackTrace(false)
@Registered(false)
final class HandoffEvent extends Event {
    static {
        FlightEvents.registerWhenNeeded(HandoffEvent.class);
    }

    @Label("Processor")
    int processor;

    @Label("In a system call of the runtime's")
    boolean syscall;

    static void emit(int processor, boolean syscall) {
        HandoffEvent event = new HandoffEvent();
        event.processor = processor;
        event.syscall = syscall;
        event.commit();
    }
}

package dev.ringpoll.uring.ring;

import dev.ringpoll.jdk.FlightEvents;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Registered;
import jdk.jfr.StackTrace;

@Name("dev.ringpoll.Overflow")
@Label("Completion Overflow")
@Description("A completion queue was full, and the kernel kept the rest on its overflow list")
@Category("ringpoll")
@StackTrace(false)
@Registered(false)
final class OverflowEvent extends Event {
    static {
        FlightEvents.registerWhenNeeded(OverflowEvent.class);
    }

    @Label("Processor")
    int processor;

    static void emit(int processor) {
        OverflowEvent event = new OverflowEvent();
        event.processor = processor;
        event.commit();
    }
}

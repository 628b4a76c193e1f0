package dev.ringpoll.spi;

import dev.ringpoll.jdk.FlightEvents;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Registered;
import jdk.jfr.StackTrace;

@Name("dev.ringpoll.EmptyPool")
@Label("Empty Pool")
@Description("A call found no pool buffer and did without")
@Category("ringpoll")
@StackTrace(false)
@Registered(false)
final class EmptyPoolEvent extends Event {
    static {
        FlightEvents.registerWhenNeeded(EmptyPoolEvent.class);
    }
}

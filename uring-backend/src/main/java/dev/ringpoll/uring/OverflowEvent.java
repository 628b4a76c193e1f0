package dev.ringpoll.uring;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

@Name("dev.ringpoll.Overflow")
@Label("Completion Overflow")
@Description("A completion queue was full, and the kernel kept the rest on its overflow list")
@Category("ringpoll")
@StackTrace(false)
final class OverflowEvent extends Event {
    @Label("Processor")
    int processor;

    static void emit(int processor) {
        OverflowEvent event = new OverflowEvent();
        event.processor = processor;
        event.commit();
    }
}

package dev.ringpoll.conformance;

import dev.ringpoll.IoRuntime;
import java.util.concurrent.ThreadFactory;

/** The kinds of thread that may call an FD. */
enum Caller {
    RUNTIME_THREAD,
    PLATFORM_THREAD,
    FOREIGN_VIRTUAL_THREAD;

    ThreadFactory threads(IoRuntime io) {
        return switch (this) {
            case RUNTIME_THREAD -> io.threadFactory();
            case PLATFORM_THREAD -> Thread.ofPlatform().daemon().factory();
            case FOREIGN_VIRTUAL_THREAD -> Thread.ofVirtual().factory();
        };
    }
}

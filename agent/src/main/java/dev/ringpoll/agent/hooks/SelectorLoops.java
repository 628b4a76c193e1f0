package dev.ringpoll.agent.hooks;

import java.lang.reflect.Field;

/**
 * The selector loops of frameworks that are moved from their platform thread to a virtual one. A loop that starts a
 * virtual thread for each request otherwise wakes a carrier each time, and is woken by it. The move changes {@code
 * Thread.currentThread()}, so it is made only for loops that have been tried.
 */
final class SelectorLoops {
    private static final String TOMCAT_POLLER = "org.apache.tomcat.util.net.NioEndpoint$Poller";

    private SelectorLoops() {}

    static boolean shouldMove(Runnable task) {
        return task.getClass().getName().equals(TOMCAT_POLLER) && tomcatUsesVirtualThreads(task);
    }

    /** The platform thread stays until the loop ends, for whoever joins or interrupts it. */
    static void runOnVirtualThread(Runnable loop) {
        Thread platform = Thread.currentThread();
        Thread virtual = Thread.ofVirtual()
                .name(platform.getName())
                .uncaughtExceptionHandler(platform.getUncaughtExceptionHandler())
                .start(loop);
        while (true) {
            try {
                virtual.join();
                return;
            } catch (InterruptedException _) {
                virtual.interrupt();
            }
        }
    }

    private static boolean tomcatUsesVirtualThreads(Runnable poller) {
        try {
            Field outer = poller.getClass().getDeclaredField("this$0");
            outer.setAccessible(true);
            Object endpoint = outer.get(poller);
            Object executor = endpoint.getClass().getMethod("getExecutor").invoke(endpoint);
            return executor != null && executor.getClass().getName().endsWith("VirtualThreadExecutor");
        } catch (ReflectiveOperationException | RuntimeException | LinkageError _) {
            // This Tomcat is not like those that were tried.
            return false;
        }
    }
}

package dev.ringpoll.agent.hooks;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Set;

/**
 * The selector loops of frameworks that are moved from their platform thread to a virtual one. A loop that starts a
 * virtual thread for each request otherwise wakes a carrier each time, and is woken by it. The move changes {@code
 * Thread.currentThread()}, so it is made only for loops that have been tried.
 */
final class SelectorLoops {
    /** Each is an inner class of a server that has a {@code getExecutor}. */
    private static final Set<String> LOOPS =
            Set.of("org.apache.tomcat.util.net.NioEndpoint$Poller", "sun.net.httpserver.ServerImpl$Dispatcher");

    private SelectorLoops() {}

    static boolean shouldMove(Runnable task) {
        return LOOPS.contains(task.getClass().getName()) && serverUsesVirtualThreads(task);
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

    private static boolean serverUsesVirtualThreads(Runnable loop) {
        try {
            Object server = read(loop, "this$0");
            Method getter = server.getClass().getMethod("getExecutor");
            getter.setAccessible(true);
            Object executor = getter.invoke(server);
            if (executor == null) {
                return false;
            }
            return switch (executor.getClass().getSimpleName()) {
                case "VirtualThreadExecutor" -> true;
                case "ThreadPerTaskExecutor" ->
                    read(executor, "factory").getClass().getSimpleName().equals("VirtualThreadFactory");
                default -> false;
            };
        } catch (ReflectiveOperationException | RuntimeException | LinkageError _) {
            // This version is not like those that were tried.
            return false;
        }
    }

    private static Object read(Object from, String name) throws ReflectiveOperationException {
        Field field = from.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(from);
    }
}

package dev.ringpoll.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Field;
import java.util.Arrays;

/**
 * Reads a virtual thread's state, given the task that the JDK has handed to its scheduler. That task is a lambda with
 * the thread in a field. Each time that an agent rewrites {@code VirtualThread}, the lambda gets a new class.
 */
final class TaskState {
    private final MutableCallSite site = new MutableCallSite(methodType(int.class, Runnable.class));
    private final Field state;

    private TaskState(Field state) {
        this.state = state;
    }

    /** Returns a handle from a {@link Runnable} to an int. The two fields of {@code VirtualThread} are accessible. */
    static MethodHandle reader(Field task, Field state) throws ReflectiveOperationException {
        TaskState reader = new TaskState(state);
        reader.site.setTarget(MethodHandles.lookup().bind(reader, "learn", reader.site.type()));
        int _ = reader.learn((Runnable) task.get(Thread.ofVirtual().unstarted(() -> {})));
        return reader.site.dynamicInvoker();
    }

    /** Puts a test for the task's class before the earlier ones. If two threads race, the loser's class is learnt again. */
    int learn(Runnable task) throws ReflectiveOperationException {
        Class<?> type = task.getClass();
        Field thread = Arrays.stream(type.getDeclaredFields())
                .filter(field -> field.getType() == state.getDeclaringClass())
                .findFirst()
                .orElseThrow(() -> new NoSuchFieldException("the thread of " + type));
        thread.setAccessible(true);
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle isOfType = lookup.bind(type, "isInstance", methodType(boolean.class, Object.class))
                .asType(methodType(boolean.class, Runnable.class));
        MethodHandle read =
                MethodHandles.filterReturnValue(lookup.unreflectGetter(thread), lookup.unreflectGetter(state));
        site.setTarget(MethodHandles.guardWithTest(isOfType, read.asType(site.type()), site.getTarget()));
        return state.getInt(thread.get(task));
    }
}

package dev.ringpoll.jdk;

import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Atomic access to a field, where an object of its own for the value would cost a cache miss. */
public final class Fields {
    private Fields() {}

    /** For an instance field of the class that made the lookup. */
    public static VarHandle handle(MethodHandles.Lookup lookup, String name, Class<?> type) {
        return ConstantBootstraps.fieldVarHandle(lookup, name, VarHandle.class, lookup.lookupClass(), type);
    }
}

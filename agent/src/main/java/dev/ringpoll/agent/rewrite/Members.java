package dev.ringpoll.agent.rewrite;

import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Optional;

/** Emits uses of the JDK's members, after checking that they exist. The JVM would notice a missing one only when the code ran. */
public final class Members {
    private Members() {}

    /** Reads a field of the class that is being rewritten: a static one, or one of {@code this}. */
    public static CodeBuilder own(CodeBuilder code, String className, String name) {
        Class<?> type = find(className);
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name) && (owner == type || Modifier.isProtected(field.getModifiers()))) {
                    return Modifier.isStatic(field.getModifiers())
                            ? code.getstatic(describe(type), name, describe(field.getType()))
                            : code.aload(0).getfield(describe(type), name, describe(field.getType()));
                }
            }
        }
        throw misfit(className + "." + name);
    }

    /** Calls a method without parameters of the object on the stack, whose type is in the same package. */
    public static CodeBuilder callGetter(CodeBuilder code, String className, String name) {
        Class<?> type = find(className);
        Method getter = method(type, name)
                .filter(method -> !Modifier.isPrivate(method.getModifiers()))
                .orElseThrow(() -> misfit(className + "." + name));
        MethodTypeDesc signature = MethodTypeDesc.of(describe(getter.getReturnType()));
        return type.isInterface()
                ? code.invokeinterface(describe(type), name, signature)
                : code.invokevirtual(describe(type), name, signature);
    }

    public static boolean hasMethod(String className, String name, Class<?>... parameters) {
        return method(find(className), name, parameters).isPresent();
    }

    private static Optional<Method> method(Class<?> type, String name, Class<?>... parameters) {
        try {
            return Optional.of(type.getDeclaredMethod(name, parameters));
        } catch (NoSuchMethodException _) {
            return Optional.empty();
        }
    }

    static Class<?> find(String className) {
        try {
            return Class.forName(className, false, Members.class.getClassLoader());
        } catch (ClassNotFoundException _) {
            throw misfit(className);
        }
    }

    static ClassDesc describe(Class<?> type) {
        return type.describeConstable().orElseThrow();
    }

    static UnsupportedOperationException misfit(Object what) {
        return new UnsupportedOperationException("its hook in " + what + " does not fit JDK " + Runtime.version());
    }
}

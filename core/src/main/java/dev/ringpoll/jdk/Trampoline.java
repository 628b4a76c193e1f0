package dev.ringpoll.jdk;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * Keeps HotSpot from inlining a call. The JDK's annotation for that is not open to other code, so the call goes through a generated
 * method that is too long to inline. Keep the handle in a static final field.
 */
public final class Trampoline {
    /** More bytecodes than HotSpot's {@code FreqInlineSize}. */
    private static final int TOO_LONG_TO_INLINE = 400;

    private Trampoline() {}

    /**
     * Calls a static method of the lookup's class, which is compiled apart from its callers. The foreign-memory API is
     * cheap only if all of it is inlined, and deep inside a user's method the compiler runs out of depth or budget first.
     */
    public static MethodHandle notInlined(MethodHandles.Lookup lookup, String name) {
        Method target = Arrays.stream(lookup.lookupClass().getDeclaredMethods())
                .filter(method -> method.getName().equals(name))
                .findFirst()
                .orElseThrow();
        MethodType type = MethodType.methodType(target.getReturnType(), target.getParameterTypes());
        MethodTypeDesc descriptor = type.describeConstable().orElseThrow();
        ClassDesc owner = ClassDesc.of(lookup.lookupClass().getName());
        byte[] classFile = ClassFile.of()
                .build(
                        owner.nested("Trampoline"),
                        holder -> holder.withMethodBody(
                                name,
                                descriptor,
                                ClassFile.ACC_STATIC,
                                code -> forward(code, owner, name, descriptor)));
        try {
            MethodHandles.Lookup defined = lookup.defineHiddenClass(classFile, true);
            return defined.findStatic(defined.lookupClass(), name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /**
     * Converts what a method handle threw to an unchecked exception for the caller to throw. An error is thrown here.
     */
    public static RuntimeException unchecked(Throwable e) {
        if (e instanceof Error error) {
            throw error;
        }
        return e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    }

    /** Makes the method too long to inline. */
    public static CodeBuilder pad(CodeBuilder code) {
        for (int i = 0; i < TOO_LONG_TO_INLINE; i++) {
            code.nop();
        }
        return code;
    }

    private static void forward(CodeBuilder code, ClassDesc owner, String name, MethodTypeDesc type) {
        Label call = code.newLabel();
        pad(code.goto_(call)).labelBinding(call);
        for (int i = 0; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
        }
        code.invokestatic(owner, name, type).return_(TypeKind.from(type.returnType()));
    }
}

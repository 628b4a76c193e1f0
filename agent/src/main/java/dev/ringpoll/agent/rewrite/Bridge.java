package dev.ringpoll.agent.rewrite;

import static dev.ringpoll.agent.rewrite.Members.describe;
import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PROTECTED;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Lets the JDK's classes call the agent's, which their class loader cannot see. It defines an abstract class in {@code
 * java.base} with a static method for each {@link Hook}, and a subclass here that passes each call on. Unlike method
 * handles, these need no linking at their first use, which may be on a carrier or with a full heap.
 */
public final class Bridge {
    /** Not exported, so that an application cannot call the hooks. It must be open to the agent. */
    public static final String PACKAGE = "jdk.internal.misc";

    private static final String NAME = PACKAGE + ".RingpollHooks";
    private static final ClassDesc BASE = ClassDesc.of(NAME);
    private static final ClassDesc FORWARDER = ClassDesc.of(Bridge.class.getName() + "Forwarder");
    private static final String INSTANCE = "instance";

    private final List<Class<?>> owners;
    private final Map<String, Method> hooks = new HashMap<>();

    /** @param owners the public classes that have hooks */
    public Bridge(List<Class<?>> owners) {
        this.owners = owners;
        for (Class<?> owner : owners) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Hook.class) && hooks.put(method.getName(), method) != null) {
                    throw new IllegalArgumentException("two hooks are named " + method.getName());
                }
            }
        }
    }

    public static boolean exists() {
        return Class.forName(Object.class.getModule(), NAME) != null;
    }

    /** Emits a call of a hook, whose arguments are on the stack. */
    public CodeBuilder call(CodeBuilder code, String hook) {
        return code.invokestatic(BASE, hook, typeOf(Objects.requireNonNull(hooks.get(hook), hook)));
    }

    /** Defines the two classes. A JVM can do that once. */
    public void connect(List<Object> targets) throws ReflectiveOperationException {
        MethodHandles.Lookup own = MethodHandles.lookup();
        Class<?> base = MethodHandles.privateLookupIn(Class.forName(PACKAGE + ".VM"), own)
                .defineClass(ClassFile.of().build(BASE, this::buildBase));
        Class<?> forwarder = own.defineClass(ClassFile.of().build(FORWARDER, this::buildForwarder));
        Object instance = forwarder.getConstructor().newInstance();
        for (Object target : targets) {
            forwarder.getField(target.getClass().getSimpleName()).set(instance, target);
        }
        base.getField(INSTANCE).set(null, instance);
    }

    private void buildBase(ClassBuilder type) {
        type.withFlags(ACC_PUBLIC | ACC_ABSTRACT).withField(INSTANCE, BASE, ACC_PUBLIC | ACC_STATIC);
        addConstructor(type, CD_Object);
        hooks.forEach((name, hook) -> {
            MethodTypeDesc signature = typeOf(hook);
            type.withMethod(virtualName(name), signature, ACC_PROTECTED | ACC_ABSTRACT, _ -> {});
            type.withMethodBody(
                    name,
                    signature,
                    ACC_PUBLIC | ACC_STATIC,
                    code -> forward(code.getstatic(BASE, INSTANCE, BASE), BASE, virtualName(name), signature));
        });
    }

    private void buildForwarder(ClassBuilder type) {
        type.withFlags(ACC_PUBLIC | ACC_FINAL).withSuperclass(BASE);
        addConstructor(type, BASE);
        owners.forEach(owner -> type.withField(owner.getSimpleName(), describe(owner), ACC_PUBLIC));
        hooks.forEach((name, hook) -> {
            Class<?> owner = hook.getDeclaringClass();
            MethodTypeDesc signature = typeOf(hook);
            type.withMethodBody(virtualName(name), signature, ACC_PROTECTED, code -> {
                code.aload(0).getfield(FORWARDER, owner.getSimpleName(), describe(owner));
                forward(code, describe(owner), name, signature);
            });
        });
    }

    private static void addConstructor(ClassBuilder type, ClassDesc parent) {
        type.withMethodBody(
                INIT_NAME,
                MTD_void,
                ACC_PUBLIC,
                code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
    }

    /** Calls a method of the object on the stack with this method's arguments, and returns its result. */
    private static void forward(CodeBuilder code, ClassDesc owner, String name, MethodTypeDesc signature) {
        for (int i = 0; i < signature.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(signature.parameterType(i)), code.parameterSlot(i));
        }
        code.invokevirtual(owner, name, signature).return_(TypeKind.from(signature.returnType()));
    }

    private static String virtualName(String hook) {
        return hook + "0";
    }

    private static MethodTypeDesc typeOf(Method hook) {
        return MethodType.methodType(hook.getReturnType(), hook.getParameterTypes())
                .describeConstable()
                .orElseThrow();
    }
}

package dev.ringpoll.thread;

import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.ringpoll.jdk.Trampoline;
import dev.ringpoll.linux.Memory;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Makes a stack overflow come before a call has taken a lock, a processor or a place in a ring, and not in the middle.
 *
 * <p>On entry to a method, compiled or not, HotSpot checks that the stack has room for the frame that the interpreter
 * would need. So a call of an empty method with thousands of local variables is that check, at a few stores.
 */
public final class StackRoom {
    /** The deepest call needs about a third of this when interpreted. Compiled code checks only whole pages. */
    private static final int BYTES = Math.max(16 << 10, Memory.PAGE_BYTES) + 64;

    private static final MethodHandle LARGE_FRAME = defineLargeFrame();

    private StackRoom() {}

    /** Throws {@link StackOverflowError} unless any call of the runtime's has room. */
    public static void require() {
        try {
            LARGE_FRAME.invokeExact(0);
        } catch (Throwable e) {
            throw Trampoline.unchecked(e);
        }
    }

    private static MethodHandle defineLargeFrame() {
        ClassDesc name = ClassDesc.of(StackRoom.class.getName() + "Frame");
        MethodTypeDesc type = MethodTypeDesc.of(CD_void, CD_int);
        // The branch is never taken. It gives compiled code a point from which it could fall back to the interpreter.
        // Inlining would take the check away.
        byte[] classFile = ClassFile.of()
                .build(
                        name,
                        holder -> holder.withMethodBody(
                                "enter",
                                type,
                                ClassFile.ACC_STATIC,
                                code -> code.iload(0)
                                        .ifThen(never -> Trampoline.pad(never)
                                                .iconst_0()
                                                .istore(BYTES / Long.BYTES)
                                                .invokestatic(
                                                        ClassDesc.of("java.lang.Thread"),
                                                        "yield",
                                                        MethodTypeDesc.of(CD_void)))
                                        .return_()));
        try {
            MethodHandles.Lookup defined = MethodHandles.lookup().defineHiddenClass(classFile, true);
            return defined.findStatic(defined.lookupClass(), "enter", MethodType.methodType(void.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot define a method with a large frame", e);
        }
    }
}

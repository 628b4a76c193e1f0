package dev.ringpoll.agent.rewrite;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.util.function.Predicate;

/** Kinds of instruction at which a {@link Patch} applies. */
public final class Sites {
    private Sites() {}

    public static Predicate<CodeElement> calls(String method, String descriptor) {
        return element -> element instanceof InvokeInstruction call
                && call.name().equalsString(method)
                && call.type().equalsString(descriptor);
    }

    public static Predicate<CodeElement> reads(String field) {
        return accesses(Opcode.GETFIELD, field);
    }

    public static Predicate<CodeElement> writes(String field) {
        return accesses(Opcode.PUTFIELD, field);
    }

    public static Predicate<CodeElement> returns() {
        return ReturnInstruction.class::isInstance;
    }

    private static Predicate<CodeElement> accesses(Opcode opcode, String field) {
        return element -> element instanceof FieldInstruction access
                && access.opcode() == opcode
                && access.name().equalsString(field);
    }
}

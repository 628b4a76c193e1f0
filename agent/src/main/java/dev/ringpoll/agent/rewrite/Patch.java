package dev.ringpoll.agent.rewrite;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One change to one method of the JDK. It is used once, and then knows whether it found its place. */
public final class Patch implements CodeTransform {
    final Target target;

    private final Consumer<CodeBuilder> prologue;

    /** Null if there is only a prologue. */
    private final @Nullable Predicate<CodeElement> site;

    private final BiConsumer<CodeBuilder, CodeElement> replacement;
    private boolean applied;

    private Patch(
            Target target,
            Consumer<CodeBuilder> prologue,
            @Nullable Predicate<CodeElement> site,
            BiConsumer<CodeBuilder, CodeElement> replacement) {
        this.target = target;
        this.prologue = prologue;
        this.site = site;
        this.replacement = replacement;
    }

    public static Target of(String className, String method, String descriptor) {
        return new Target(className, method, descriptor);
    }

    /** A method, and the ways to change it. */
    public record Target(String className, String method, String descriptor) {
        public Patch atStart(Consumer<CodeBuilder> added) {
            return new Patch(this, added, null, CodeBuilder::with);
        }

        public Patch before(Predicate<CodeElement> site, Consumer<CodeBuilder> added) {
            return at(site, (code, original) -> {
                added.accept(code);
                code.with(original);
            });
        }

        public Patch after(Predicate<CodeElement> site, Consumer<CodeBuilder> added) {
            return at(site, (code, original) -> added.accept(code.with(original)));
        }

        /**
         * Leaves a call out if a hook has done its work. A call that is left out gives 0, or false.
         *
         * @param handled gets the call's arguments on the stack, without its receiver, and leaves a boolean
         */
        public Patch unless(Predicate<CodeElement> call, Consumer<CodeBuilder> handled) {
            return at(call, (code, original) -> guard(code, (InvokeInstruction) original, handled));
        }

        /**
         * Takes a hook's result for that of a static call, unless the hook gives {@code declined}.
         *
         * @param hook gets the call's arguments on the stack, and leaves an int
         */
        public Patch instead(Predicate<CodeElement> call, int declined, Consumer<CodeBuilder> hook) {
            return at(call, (code, original) -> {
                Consumer<CodeBuilder> loadArguments = storeArguments(code, (InvokeInstruction) original);
                loadArguments.andThen(hook).accept(code);
                code.dup().loadConstant(declined).ifThen(Opcode.IF_ICMPEQ, made -> {
                    loadArguments.accept(made.pop());
                    made.with(original);
                });
            });
        }

        private Patch at(Predicate<CodeElement> site, BiConsumer<CodeBuilder, CodeElement> replacement) {
            return new Patch(this, _ -> {}, site, replacement);
        }

        @Override
        public String toString() {
            return className + "." + method;
        }
    }

    @Override
    public void atStart(CodeBuilder code) {
        prologue.accept(code);
        applied = site == null;
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        if (site != null && site.test(element)) {
            replacement.accept(code, element);
            applied = true;
        } else {
            code.with(element);
        }
    }

    boolean wasApplied() {
        return applied;
    }

    /** Moves a call's arguments from the stack to locals, and returns what puts them back. */
    private static Consumer<CodeBuilder> storeArguments(CodeBuilder code, InvokeInstruction call) {
        List<ClassDesc> parameters = call.typeSymbol().parameterList();
        int[] slots = new int[parameters.size()];
        for (int i = slots.length - 1; i >= 0; i--) {
            TypeKind kind = TypeKind.from(parameters.get(i));
            slots[i] = code.allocateLocal(kind);
            code.storeLocal(kind, slots[i]);
        }
        return to -> {
            for (int i = 0; i < slots.length; i++) {
                to.loadLocal(TypeKind.from(parameters.get(i)), slots[i]);
            }
        };
    }

    private static void guard(CodeBuilder code, InvokeInstruction call, Consumer<CodeBuilder> handled) {
        Consumer<CodeBuilder> loadArguments = storeArguments(code, call);
        loadArguments.andThen(handled).accept(code);
        code.ifThenElse(
                skipped -> {
                    if (call.opcode() != Opcode.INVOKESTATIC) {
                        skipped.pop();
                    }
                    if (TypeKind.from(call.typeSymbol().returnType()) != TypeKind.VOID) {
                        skipped.iconst_0();
                    }
                },
                made -> {
                    loadArguments.accept(made);
                    made.with(call);
                });
    }
}

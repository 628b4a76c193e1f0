package dev.ringpoll.agent.rewrite;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.instrument.ClassDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies patches to the JDK's class files, and changes nothing in the JVM. Whatever does not fit this JDK is an {@link
 * UnsupportedOperationException} that names it. The JVM verifies the result when it is installed.
 */
public final class Rewriter {
    private Rewriter() {}

    public static List<ClassDefinition> rewrite(List<Patch> patches) throws IOException {
        Map<String, List<Patch>> byClass = new LinkedHashMap<>();
        for (Patch patch : patches) {
            byClass.computeIfAbsent(patch.target.className(), _ -> new ArrayList<>())
                    .add(patch);
        }
        List<ClassDefinition> rewritten = new ArrayList<>();
        for (Map.Entry<String, List<Patch>> entry : byClass.entrySet()) {
            rewritten.add(rewrite(Members.find(entry.getKey()), entry.getValue()));
        }
        for (Patch patch : patches) {
            if (!patch.wasApplied()) {
                throw Members.misfit(patch.target);
            }
        }
        return rewritten;
    }

    private static ClassDefinition rewrite(Class<?> type, List<Patch> patches) throws IOException {
        String path = type.getName().replace('.', '/') + ".class";
        byte[] original;
        try (InputStream in = Objects.requireNonNull(type.getModule().getResourceAsStream(path), path)) {
            original = in.readAllBytes();
        }
        ClassTransform transform = (builder, element) -> {
            MethodTransform change = element instanceof MethodModel method ? changeOf(method, patches) : null;
            if (change == null) {
                builder.with(element);
            } else {
                builder.transformMethod((MethodModel) element, change);
            }
        };
        ClassFile files = ClassFile.of();
        return new ClassDefinition(type, files.transformClass(files.parse(original), transform));
    }

    private static @Nullable MethodTransform changeOf(MethodModel method, List<Patch> patches) {
        MethodTransform change = null;
        for (Patch patch : patches) {
            if (method.methodName().equalsString(patch.target.method())
                    && method.methodType().equalsString(patch.target.descriptor())) {
                MethodTransform next = MethodTransform.transformingCode(patch);
                change = change == null ? next : change.andThen(next);
            }
        }
        return change;
    }
}

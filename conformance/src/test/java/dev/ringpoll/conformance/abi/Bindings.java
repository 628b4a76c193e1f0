package dev.ringpoll.conformance.abi;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.PaddingLayout;
import java.lang.foreign.StructLayout;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What classes of hand-written constants and layouts claim. Every field that is not private must be one or the other. */
final class Bindings {
    /** The only constants that headers may lack. Both came with Linux 6.15, and the oldest supported is 6.1. */
    static final Set<Fact> NEWER_THAN_OLDEST_HEADERS =
            Set.of(new Fact.Constant("IORING_ENTER_NO_IOWAIT"), new Fact.Constant("IORING_FEAT_NO_IOWAIT"));

    private final Map<Fact, Long> claims = new LinkedHashMap<>();

    Bindings(Class<?>... holders) throws IllegalAccessException {
        for (Class<?> holder : holders) {
            for (Field field : holder.getDeclaredFields()) {
                if (!Modifier.isPrivate(field.getModifiers())) {
                    add(field);
                }
            }
        }
    }

    static Bindings ofLibrary() throws ReflectiveOperationException {
        return new Bindings(
                Class.forName("dev.ringpoll.linux.Abi"), Class.forName("dev.ringpoll.uring.kernel.UringAbi"));
    }

    Set<Fact> facts() {
        return claims.keySet();
    }

    /** One line for each claim that the headers contradict or lack. */
    List<String> differencesFrom(Headers headers) throws Exception {
        Map<Fact, Long> truth = headers.evaluate(facts());
        List<String> differences = new ArrayList<>();
        claims.forEach((fact, claimed) -> {
            Long actual = truth.get(fact);
            if (actual == null && !NEWER_THAN_OLDEST_HEADERS.contains(fact)) {
                differences.add(fact + " is not in the headers");
            } else if (actual != null && !agree(claimed, actual)) {
                differences.add(fact + " is " + actual + " in the headers, but " + claimed + " in the bindings");
            }
        });
        return differences;
    }

    /** Java has no unsigned int, so a flag in bit 31, such as EPOLLET, is negative here and positive in C. */
    private static boolean agree(long claimed, long actual) {
        return claimed == actual || (claimed == (int) claimed && Integer.toUnsignedLong((int) claimed) == actual);
    }

    private void add(Field field) throws IllegalAccessException {
        field.setAccessible(true);
        switch (field.get(null)) {
            case Integer value -> claim(new Fact.Constant(field.getName()), value);
            case Long value -> claim(new Fact.Constant(field.getName()), value);
            case StructLayout layout -> add(layout);
            default -> throw new IllegalArgumentException(field + " is not an int, a long or a struct layout");
        }
    }

    private void add(StructLayout layout) {
        String struct = nameOf(layout);
        claim(new Fact.StructSize(struct), layout.byteSize());
        for (MemoryLayout member : layout.memberLayouts()) {
            if (!(member instanceof PaddingLayout)) {
                String field = nameOf(member);
                long offset = layout.byteOffset(MemoryLayout.PathElement.groupElement(field));
                claim(new Fact.FieldOffset(struct, field), offset);
                claim(new Fact.FieldSize(struct, field), member.byteSize());
            }
        }
    }

    private void claim(Fact fact, long value) {
        if (claims.put(fact, value) != null) {
            throw new IllegalArgumentException(fact + " is declared twice");
        }
    }

    private static String nameOf(MemoryLayout layout) {
        return layout.name().orElseThrow(() -> new IllegalArgumentException(layout + " needs its name in C"));
    }
}

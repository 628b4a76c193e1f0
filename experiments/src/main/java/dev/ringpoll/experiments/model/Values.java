package dev.ringpoll.experiments.model;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;

/** The values that a {@link Setting} takes. */
interface Values {
    Values SWITCH = oneOf("true", "false");

    /** Any word. {@link Settings#encode} makes one of any text. */
    Values TEXT = text -> {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("it is empty");
        }
        return text;
    };

    /** The one spelling of a value: a plain number or a lower-case name. */
    String canonical(String text);

    record Choice(List<String> names) implements Values {
        @Override
        public String canonical(String text) {
            String name = text.strip().toLowerCase(Locale.ROOT).replace('_', '-');
            if (!names.contains(name)) {
                throw new IllegalArgumentException("'" + text + "' is not one of " + String.join(", ", names));
            }
            return name;
        }
    }

    /** @param names each may hold several, with spaces between them */
    static Values oneOf(String... names) {
        return new Choice(List.of(String.join(" ", names).split(" ")));
    }

    static Values count(long min, long max) {
        return text -> within(text, Sizes.parseCount(text), min, max);
    }

    static Values size(long max) {
        return text -> within(text, Sizes.parseBytes(text), 1, max);
    }

    /** At most two places, since 1.000 is a thousand in some locales. */
    static Values decimal(long max) {
        return text -> text.strip().matches("\\d{1,3}[.,]\\d{1,2}")
                ? new BigDecimal(text.strip().replace(',', '.'))
                        .stripTrailingZeros()
                        .toPlainString()
                : count(0, max).canonical(text);
    }

    private static String within(String text, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(text + " is out of range; use " + min + " to " + max);
        }
        return Long.toString(value);
    }
}

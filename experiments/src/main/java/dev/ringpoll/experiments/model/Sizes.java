package dev.ringpoll.experiments.model;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes and counts as people type them. */
public final class Sizes {
    private static final String NUMBER = "(\\d[\\d_]*(?:\\.\\d+)?)\\s*";
    private static final Pattern BYTES = Pattern.compile(NUMBER + "(?:([kmg])i?)?b?");
    private static final Pattern COUNT = Pattern.compile(NUMBER + "([kmg])?");

    private Sizes() {}

    /** Bytes, in binary units however they are spelled: 16k, 16kB and 16KiB are all 16,384. */
    public static long parseBytes(String text) {
        return parse(text, BYTES, 1024, "a size; write whole bytes such as 128, 16k or 1m");
    }

    /** A count, in decimal units: 10k is 10,000. */
    public static long parseCount(String text) {
        return parse(text, COUNT, 1000, "a count; write a whole number such as 9000 or 10k");
    }

    private static long parse(String text, Pattern pattern, int base, String expected) {
        Matcher match = pattern.matcher(text.strip().toLowerCase(Locale.ROOT));
        // 9.000 is nine thousand in some locales and nine in others, so a fraction needs a unit.
        if (!match.matches() || (match.group(2) == null && match.group(1).contains("."))) {
            throw new IllegalArgumentException("'" + text + "' is not " + expected);
        }
        int power = match.group(2) == null ? 0 : "kmg".indexOf(match.group(2)) + 1;
        try {
            return new BigDecimal(match.group(1).replace("_", ""))
                    .multiply(BigDecimal.valueOf(base).pow(power))
                    .longValueExact();
        } catch (ArithmeticException e) {
            throw new IllegalArgumentException("'" + text + "' is not " + expected, e);
        }
    }
}

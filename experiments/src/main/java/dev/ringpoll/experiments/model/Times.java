package dev.ringpoll.experiments.model;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time as people type them: 500ms, 2.5s, 10min or 1h30m. Only 0 needs no unit. */
public final class Times {
    private static final Pattern PART = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)(ms|s|min|m|h)");
    private static final Pattern TIME = Pattern.compile("0|(" + PART + "){1,4}");

    private Times() {}

    /** @param longest a whole number of hours */
    public static Duration parse(String flag, String text, Duration shortest, Duration longest) {
        String compact = text.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
        if (!TIME.matcher(compact).matches()) {
            throw new IllegalArgumentException(flag + ": '" + text + "' is not a time such as 500ms, 10s or 1h30m");
        }
        double millis = 0;
        for (Matcher part = PART.matcher(compact); part.find(); ) {
            millis += Double.parseDouble(part.group(1)) * millisOf(part.group(2));
        }
        Duration time = Duration.ofMillis(Math.round(millis));
        if (time.compareTo(shortest) < 0 || time.compareTo(longest) > 0) {
            throw new IllegalArgumentException(flag + ": " + text + " is out of range; use " + shortest.toMillis()
                    + "ms to " + longest.toHours() + "h");
        }
        return time;
    }

    private static int millisOf(String unit) {
        return switch (unit) {
            case "ms" -> 1;
            case "s" -> 1000;
            case "h" -> 3_600_000;
            default -> 60_000;
        };
    }
}

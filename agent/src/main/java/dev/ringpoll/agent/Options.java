package dev.ringpoll.agent;

import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;

/**
 * What follows the {@code =} in {@code -javaagent}.
 *
 * @param processors empty for as many as the JDK's scheduler would use
 */
record Options(String backend, OptionalInt processors, boolean summary) {
    static final int MAX_PROCESSORS = 1024;

    private static final List<String> BACKENDS = List.of("auto", "hybrid", "epoll-best");

    /** @throws IllegalArgumentException with a message that lists the right options */
    static Options parse(String text) {
        Options options = new Options("auto", OptionalInt.empty(), false);
        for (String option : text.split(",", -1)) {
            if (!option.isBlank()) {
                options = options.with(option.strip());
            }
        }
        return options;
    }

    private Options with(String option) {
        String[] parts = option.toLowerCase(Locale.ROOT).replace('_', '-').split("\\s*=\\s*", 2);
        String name = parts[0];
        String value = parts.length == 2 ? parts[1] : "true";
        if (name.equals("backend") && BACKENDS.contains(value)) {
            return new Options(value, processors, summary);
        }
        if (name.equals("processors") && value.matches("[1-9]\\d{0,3}") && Integer.parseInt(value) <= MAX_PROCESSORS) {
            return new Options(backend, OptionalInt.of(Integer.parseInt(value)), summary);
        }
        if (name.equals("summary") && value.matches("true|false")) {
            return new Options(backend, processors, Boolean.parseBoolean(value));
        }
        throw new IllegalArgumentException("cannot use the option \"" + option + "\"; the options are backend="
                + String.join("|", BACKENDS) + ", processors=1.." + MAX_PROCESSORS
                + " and summary, with commas between them");
    }
}

package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.model.Contestant;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.uring.HybridBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a contestant as it is typed for {@code compare}: a backend or peer, then settings, then perhaps a command. */
final class ContestantSpec {
    private static final Pattern COMMAND = Pattern.compile("(?is)(?:^|\\s)command=(.*)");

    /** A path may hold spaces, so it runs up to the next setting. */
    private static final Pattern JAR = Pattern.compile("(?is)(?:^|\\s)jar=(.*?)(?=\\s+(?:--)?[a-z_-]+=|$)");

    private static final Pattern NAME = Pattern.compile("(?i)(?:^|\\s)name=(\\S*)");

    private ContestantSpec() {}

    /** Equal names get a number, so that a contestant can meet itself. */
    static List<Contestant> parseAll(List<String> typed) {
        List<Contestant> contestants = new ArrayList<>();
        Map<String, Integer> seen = new HashMap<>();
        for (String text : typed) {
            var values = new TreeMap<String, String>();
            List<String> names = new ArrayList<>(List.of(text));
            String rest =
                    take(COMMAND, text.strip(), command -> values.put(Setting.COMMAND.key(), Settings.encode(command)));
            rest = take(NAME, rest, names::add);
            String name = names.getLast().strip().replaceAll("[\\s\\p{Cc}]+", " ");
            int copy = seen.merge(name, 1, Integer::sum);
            try {
                if (name.isEmpty()) {
                    throw new IllegalArgumentException("it needs a name, or at least a backend");
                }
                contestants.add(Contestant.of(
                        copy == 1 ? name : name + " #" + copy,
                        settings(rest, values).toString()));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("the contestant '" + name + "': " + e.getMessage(), e);
            }
        }
        return contestants;
    }

    private static Settings settings(String text, SortedMap<String, String> values) {
        String rest = take(JAR, text, jar -> values.put(Setting.JAR.key(), Settings.encode(existing(jar))));
        for (String word : rest.isBlank() ? new String[0] : rest.strip().split("\\s+", -1)) {
            int equals = word.indexOf('=');
            String key = equals < 0
                    ? Setting.BACKEND.key()
                    : word.substring(0, equals)
                            .replaceFirst("^--", "")
                            .replace('_', '-')
                            .toLowerCase(Locale.ROOT);
            if (values.put(key, word.substring(equals + 1)) != null) {
                throw new IllegalArgumentException(
                        equals < 0 ? "write its settings as name=value, not '" + word + "'" : key + " is given twice");
            }
        }
        if (!values.containsKey(Setting.BACKEND.key()) && !values.containsKey(Setting.COMMAND.key())) {
            throw new IllegalArgumentException("name a backend or a peer, or give command=...");
        }
        Settings checked = new Settings(values).checked(Setting.ofContestant());
        // In such a build epoll-best is only the other two options, and this one is refused.
        return checked.has(Setting.JAR)
                        && !values.containsKey(Setting.GROUP_WRITES.key())
                        && checked.has(Setting.GROUP_WRITES)
                        && predatesGroupedWrites(checked.decoded(Setting.JAR))
                ? checked.without(List.of(Setting.GROUP_WRITES))
                : checked;
    }

    private static boolean predatesGroupedWrites(String jar) {
        try (var entries = new JarFile(jar)) {
            return entries.getEntry(HybridBackend.class.getName().replace('.', '/') + ".class") == null;
        } catch (IOException e) {
            throw new IllegalArgumentException(jar + " is not a jar: " + e.getMessage(), e);
        }
    }

    /** Passes on the pattern's group, and returns the text without the match. */
    private static String take(Pattern pattern, String text, Consumer<String> found) {
        Matcher match = pattern.matcher(text);
        if (!match.find()) {
            return text;
        }
        found.accept(match.group(1).strip());
        return text.substring(0, match.start()) + text.substring(match.end());
    }

    private static String existing(String jar) {
        if (!Files.isRegularFile(Path.of(jar))) {
            throw new IllegalArgumentException("there is no file " + jar);
        }
        return jar;
    }
}

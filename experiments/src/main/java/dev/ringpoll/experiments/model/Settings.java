package dev.ringpoll.experiments.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checked values of some {@link Setting}s. Immutable; an absent setting means its default. */
public record Settings(Map<Setting, String> values) {
    public Settings {
        values = Map.copyOf(values);
    }

    /** @throws IllegalArgumentException for a key that is not allowed or a value out of its range */
    public static Settings parse(Map<String, String> texts, Set<Setting> allowed) {
        Map<String, Setting> byKey = new HashMap<>();
        allowed.forEach(setting -> byKey.put(setting.key(), setting));
        Map<Setting, String> values = new EnumMap<>(Setting.class);
        texts.forEach((key, text) -> {
            Setting setting = byKey.get(key);
            if (setting == null) {
                throw new IllegalArgumentException("'" + key + "' is not a setting here; use "
                        + String.join(", ", allowed.stream().map(Setting::key).toList()));
            }
            values.put(setting, setting.canonical(text));
        });
        return new Settings(values);
    }

    /** The inverse of {@link #toArguments}. */
    public static Settings fromArguments(String... arguments) {
        Map<String, String> texts = new HashMap<>();
        for (String argument : arguments) {
            int equals = argument.indexOf('=');
            texts.put(argument.substring(0, equals), argument.substring(equals + 1));
        }
        return parse(texts, Set.of(Setting.values()));
    }

    /** One {@code key=value} word a setting, for a child process. */
    public List<String> toArguments() {
        return values.entrySet().stream()
                .map(entry -> entry.getKey().key() + "=" + entry.getValue())
                .sorted()
                .toList();
    }

    /** Any text as the value of a setting, which is one word. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    public String decoded(Setting setting) {
        return URLDecoder.decode(text(setting, ""), UTF_8);
    }

    public boolean has(Setting setting) {
        return values.containsKey(setting);
    }

    public String text(Setting setting, String fallback) {
        return values.getOrDefault(setting, fallback);
    }

    public int number(Setting setting, int fallback) {
        return number(setting).orElse(fallback);
    }

    public Optional<Integer> number(Setting setting) {
        return Optional.ofNullable(values.get(setting)).map(Integer::valueOf);
    }

    public Optional<Boolean> isOn(Setting setting) {
        return Optional.ofNullable(values.get(setting)).map(Boolean::valueOf);
    }

    public <E extends Enum<E>> Optional<E> choice(Setting setting, Class<E> type) {
        return Optional.ofNullable(values.get(setting))
                .map(name -> Enum.valueOf(type, name.toUpperCase(Locale.ROOT).replace('-', '_')));
    }

    public Settings withDefault(Setting setting, Object value) {
        Map<Setting, String> more = new HashMap<>(values);
        more.putIfAbsent(setting, setting.canonical(value.toString()));
        return new Settings(more);
    }

    public Settings only(Collection<Setting> kept) {
        Map<Setting, String> fewer = new HashMap<>(values);
        fewer.keySet().retainAll(kept);
        return new Settings(fewer);
    }

    /** Refuses the first of these settings that is present, since it would have no effect. */
    public void refuse(Collection<Setting> useless, String why) {
        for (Setting setting : useless) {
            if (has(setting)) {
                throw new IllegalArgumentException(setting.flag() + " " + why);
            }
        }
    }
}

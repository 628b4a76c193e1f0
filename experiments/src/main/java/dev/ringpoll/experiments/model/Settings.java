package dev.ringpoll.experiments.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Values of some {@link Setting}s, written as {@code connections=256 payload=128}. A point, a contestant, a trial and a
 * command line each have these. They are kept by name, since a stored folder may hold some that this build lacks.
 */
public record Settings(SortedMap<String, String> values) implements Serializable {
    public static final Settings NONE = new Settings(new TreeMap<>());

    public Settings {
        values = Collections.unmodifiableSortedMap(new TreeMap<>(values));
    }

    /** The inverse of {@link #toString}. It checks only the form. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Settings of(String text) {
        var values = new TreeMap<String, String>();
        for (String pair : text.strip().split("\\s+", -1)) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                values.put(pair.substring(0, equals), pair.substring(equals + 1));
            } else if (!pair.isEmpty()) {
                throw new IllegalArgumentException("'" + pair + "' is not of the form name=value");
            }
        }
        return new Settings(values);
    }

    /** Every combination of comma-separated values: {@code connections=1,256 payload=64,128} is four points. */
    public static List<Settings> grid(String text) {
        List<Settings> points = List.of(NONE);
        for (var axis : of(text).values.entrySet()) {
            List<String> values = List.of(axis.getValue().split(","));
            points = points.stream()
                    .flatMap(point -> values.stream().map(value -> point.with(of(axis.getKey() + "=" + value))))
                    .toList();
        }
        return points;
    }

    /** What all of the points have in common. */
    public static Settings sharedBy(List<Settings> points) {
        var shared = new TreeMap<>(points.getFirst().values);
        points.forEach(point -> shared.entrySet().retainAll(point.values.entrySet()));
        return new Settings(shared);
    }

    /**
     * The same in its one spelling. That of {@code epoll-best} is {@code epoll} with each option on that is not given,
     * so that a stored folder says which options the name stood for.
     *
     * @throws IllegalArgumentException for a setting that is not allowed, or a value out of its range
     */
    public Settings checked(Set<Setting> allowed) {
        List<String> keys = allowed.stream().map(Setting::key).toList();
        var checked = new TreeMap<String, String>();
        values.forEach((key, text) -> {
            if (!keys.contains(key)) {
                throw new IllegalArgumentException(
                        "'" + key + "' is not a setting here; use " + String.join(", ", keys));
            }
            checked.put(key, Setting.named(key).canonical(text));
        });
        var spelled = new Settings(checked);
        return spelled.is(Setting.BACKEND, "epoll-best")
                ? spelled.with(Setting.BACKEND, "epoll")
                        .withDefault(Setting.EPOLL_PER_PROCESSOR, true)
                        .withDefault(Setting.SKIP_EMPTY_READ, true)
                        .withDefault(Setting.GROUP_WRITES, true)
                : spelled;
    }

    /** Any text as the value of a setting, which is one word. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("%2F", "/");
    }

    public String decoded(Setting setting) {
        return URLDecoder.decode(text(setting), UTF_8);
    }

    public boolean has(Setting setting) {
        return values.containsKey(setting.key());
    }

    /** Empty if the setting is absent, whatever its default. */
    public Optional<String> given(Setting setting) {
        return Optional.ofNullable(values.get(setting.key()));
    }

    /** The value, or else the setting's default, or else an empty string. */
    public String text(Setting setting) {
        return given(setting).orElse(setting.byDefault());
    }

    public boolean is(Setting setting, String value) {
        return text(setting).equals(value);
    }

    public boolean isOn(Setting setting) {
        return is(setting, "true");
    }

    /** The value, or else the setting's default, or else zero. */
    public int number(Setting setting) {
        return text(setting).isEmpty() ? 0 : Integer.parseInt(text(setting));
    }

    public int number(Setting setting, int absent) {
        return has(setting) ? number(setting) : absent;
    }

    public <E extends Enum<E>> Optional<E> choice(Setting setting, Class<E> type) {
        return given(setting)
                .map(name -> Enum.valueOf(type, name.toUpperCase(Locale.ROOT).replace('-', '_')));
    }

    public Settings with(Setting setting, Object value) {
        return with(of(setting.key() + "=" + value));
    }

    public Settings with(Settings overrides) {
        var changed = new TreeMap<>(values);
        changed.putAll(overrides.values);
        return new Settings(changed);
    }

    public Settings withDefault(Setting setting, Object value) {
        return has(setting) ? this : with(setting, value);
    }

    public Settings only(Collection<Setting> kept) {
        return without(without(kept));
    }

    public Settings without(Collection<Setting> dropped) {
        var fewer = new TreeMap<>(values);
        dropped.forEach(setting -> fewer.remove(setting.key()));
        return new Settings(fewer);
    }

    /** Without those that the others name, whatever their values. */
    public Settings without(Settings others) {
        var fewer = new TreeMap<>(values);
        fewer.keySet().removeAll(others.values.keySet());
        return new Settings(fewer);
    }

    /** Whether no setting has one value here and another there. */
    public boolean agreesWith(Settings other) {
        return with(other).equals(other.with(this));
    }

    /** Refuses the first of these settings that is present, since it would have no effect. */
    public void refuse(Collection<Setting> useless, String why) {
        for (Setting setting : useless) {
            if (has(setting)) {
                throw new IllegalArgumentException(setting.flag() + " " + why);
            }
        }
    }

    /** Each as {@code name=value}. */
    public List<String> words() {
        return values.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .toList();
    }

    @JsonValue
    @Override
    public String toString() {
        return String.join(" ", words());
    }
}

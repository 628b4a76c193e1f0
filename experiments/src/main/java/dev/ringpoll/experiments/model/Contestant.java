package dev.ringpoll.experiments.model;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import org.jspecify.annotations.Nullable;

/**
 * A named server configuration.
 *
 * @param twinOf the contestant that this one repeats, to show the noise floor
 * @param bestOf the stage whose cheapest contestant this one stands for, picked at each point and then measured afresh
 */
public record Contestant(
        String name,
        Settings settings,
        @JsonSetter(nulls = Nulls.SET) @Nullable String twinOf,
        @JsonSetter(nulls = Nulls.SET) @Nullable String bestOf) {

    public static Contestant of(String name, String settings) {
        return new Contestant(name, Settings.of(settings), null, null);
    }

    public static Contestant bestOf(String name, Stage screening) {
        return new Contestant(name, Settings.NONE, null, screening.name());
    }

    public Contestant variant(String variantName, String changes) {
        return new Contestant(variantName, settings.with(Settings.of(changes)), null, null);
    }

    public Contestant with(String changes) {
        return variant(name, changes);
    }

    public Contestant twin() {
        return new Contestant(name + "-again", settings, name, bestOf);
    }
}

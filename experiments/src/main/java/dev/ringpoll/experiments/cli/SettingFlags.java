package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives a command one flag for each of a group of settings. */
public abstract class SettingFlags implements IModelTransformer {
    private final Set<Setting> group;

    private SettingFlags(Set<Setting> group) {
        this.group = group;
    }

    public static final class OfServer extends SettingFlags {
        public OfServer() {
            super(Setting.ofServe());
        }
    }

    public static final class OfLoad extends SettingFlags {
        public OfLoad() {
            super(Setting.ofLoad());
        }
    }

    public static final class OfComparison extends SettingFlags {
        public OfComparison() {
            super(Setting.ofComparison());
        }
    }

    @Override
    public CommandSpec transform(CommandSpec command) {
        for (Setting setting : group) {
            OptionSpec.Builder option = OptionSpec.builder(setting.flag())
                    .type(String.class)
                    .paramLabel(setting.label())
                    .description(setting.description());
            if (setting.isSwitch()) {
                option.arity("0..1").fallbackValue("true");
            }
            command.addOption(option.build());
        }
        return command;
    }

    /** The settings that were given on the command line. */
    public Settings given(CommandSpec command) {
        Map<String, String> texts = new HashMap<>();
        for (Setting setting : group) {
            String text = command.findOption(setting.flag()).getValue();
            if (text != null) {
                texts.put(setting.key(), text);
            }
        }
        return Settings.parse(texts, group);
    }
}

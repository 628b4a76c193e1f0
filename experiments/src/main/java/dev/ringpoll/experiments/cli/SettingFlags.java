package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.costmodel.Traffic;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives a command one flag for each of its settings. Those of {@code run} take lists. */
public final class SettingFlags implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
        for (Setting setting : settingsOf(command)) {
            OptionSpec.Builder option = OptionSpec.builder(setting.flag()).paramLabel(setting.label());
            String byDefault = setting.byDefault().isEmpty() ? "" : " Default: " + setting.byDefault() + ".";
            if (command.name().equals("run")) {
                option.type(List.class)
                        .auxiliaryTypes(String.class)
                        .splitRegex(",")
                        .description(setting.description());
            } else if (setting == Setting.HEADER) {
                option.type(List.class).auxiliaryTypes(String.class).description(setting.description());
            } else {
                option.type(String.class).description(setting.description() + byDefault);
                if (setting.isSwitch()) {
                    option.arity("0..1").fallbackValue("true");
                }
            }
            command.addOption(option.build());
        }
        return command;
    }

    /** The settings that were given on the command line. */
    static Settings given(CommandSpec command) {
        var values = new TreeMap<String, String>();
        for (Setting setting : settingsOf(command)) {
            Object typed = command.findOption(setting.flag()).getValue();
            if (typed != null) {
                String text = typed instanceof List<?> lines
                        ? lines.stream().map(Object::toString).collect(Collectors.joining("\n"))
                        : typed.toString();
                values.put(setting.key(), setting.isText() ? Settings.encode(text) : text);
            }
        }
        return new Settings(values).checked(settingsOf(command));
    }

    /** The lists that were given to {@code run}. */
    static Map<Setting, List<String>> givenLists(CommandSpec command) {
        var lists = new TreeMap<Setting, List<String>>();
        for (Setting setting : settingsOf(command)) {
            List<String> typed = command.findOption(setting.flag()).getValue();
            if (typed == null) {
                continue;
            }
            if (typed.isEmpty()) {
                throw new IllegalArgumentException(setting.flag() + " needs at least one value");
            }
            if (typed.stream().anyMatch(text -> text.strip().matches("0\\d\\d"))) {
                throw new IllegalArgumentException(
                        setting.flag() + ": a comma separates values, so write 1000 or 1k and not 1,000");
            }
            lists.put(setting, typed.stream().map(setting::canonical).distinct().toList());
        }
        return lists;
    }

    private static Set<Setting> settingsOf(CommandSpec command) {
        return switch (command.name()) {
            // A server that does not just echo is also told the sizes.
            case "serve" -> Setting.ofServer(Setting.PAYLOAD, Setting.REPLY);
            case "advise" -> Traffic.settings(Setting.PROCESSORS);
            case "load" -> Setting.ofLoad();
            case "compare" -> Setting.from(Setting.PROCESSORS, Setting.GENERATOR_SLEEPS);
            default -> Overrides.AXES;
        };
    }
}

package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.advise.Advice;
import dev.ringpoll.experiments.advise.Measured;
import dev.ringpoll.experiments.analysis.Findings;
import dev.ringpoll.experiments.costmodel.FittedModel;
import dev.ringpoll.experiments.costmodel.Traffic;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.results.Results;
import dev.ringpoll.experiments.view.AdviceView;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "advise",
        description = "Predict which backend and buffer policy suit a workload, and the CPU that they take.",
        footer = "%n  ringpoll advise --connections 500 --payload 2k --reply 20k --work-us 30 --rate 10k --burst 16",
        modelTransformer = SettingFlags.class,
        abbreviateSynopsis = true,
        sortOptions = false)
public final class AdviseCommand extends Subcommand {
    @Option(
            names = "--results",
            paramLabel = "DIR",
            description = "A folder from `run model`, in place of the runs that come with ringpoll.")
    @Nullable
    Path results;

    @Override
    public Integer call() throws IOException {
        Settings workload = SettingFlags.given(spec);
        if (!workload.has(Setting.CONNECTIONS)) {
            throw new IllegalArgumentException(
                    "give --connections, and what else you know; see 'ringpoll advise --help'");
        }
        Results runs = results == null ? Results.stored() : Results.read(results);
        printWarnings(runs);
        List<Findings> folder = Findings.of(runs);
        FittedModel model = FittedModel.of(folder)
                .orElseThrow(() -> new IllegalArgumentException("the folder " + runs.folder()
                        + " has too few runs to fit the cost model; make them with `ringpoll run model`"));
        if (workload.has(Setting.BURST) && !workload.has(Setting.RATE)) {
            Advice saturated = advice(model, folder, workload);
            double capacity = saturated.capacity(saturated.onEpoll());
            long half = new BigDecimal(capacity / 2).round(new MathContext(2)).longValue();
            workload = workload.with(Setting.RATE, Math.clamp(half, 1, 100_000_000));
            out().println("Bursts need a --rate, so this takes half of the capacity: " + workload.text(Setting.RATE)
                    + " a second.\n");
        }
        var view = new AdviceView(advice(model, folder, workload));
        out().printAdvice(view);
        out().println("\nTo check it on this machine:\n  " + compareCommand(view, workload));
        return 0;
    }

    private static Advice advice(FittedModel model, List<Findings> folder, Settings workload) {
        Traffic traffic = Traffic.of(workload);
        return new Advice(
                model, Measured.of(folder, traffic).orElse(null), traffic, workload.number(Setting.PROCESSORS));
    }

    private static String compareCommand(AdviceView advice, Settings workload) {
        return Stream.concat(
                        advice.rivals().stream().map(Programs::forShell),
                        workload.words().stream().map(word -> "--" + word.replace('=', ' ')))
                .collect(Collectors.joining(" ", "./ringpoll compare ", ""));
    }
}

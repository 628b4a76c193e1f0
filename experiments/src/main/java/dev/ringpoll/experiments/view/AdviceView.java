package dev.ringpoll.experiments.view;

import static dev.ringpoll.experiments.view.Words.number;
import static dev.ringpoll.experiments.view.Words.percent;

import dev.ringpoll.experiments.advise.Advice;
import dev.ringpoll.experiments.advise.Measured;
import dev.ringpoll.experiments.costmodel.Prediction;
import dev.ringpoll.experiments.costmodel.Variant;
import dev.ringpoll.experiments.results.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The advice for a workload, in words. */
public record AdviceView(Advice advice) {
    public List<String> recommendation() {
        Prediction chosen = advice.recommended();
        Prediction uring = advice.onUring();
        String backend =
                chosen.variant().waitsInRing() ? "uring" : chosen.variant().toString();
        String ratio = (advice.measurement().isPresent() ? "uring took " : "uring should take ")
                + number(uring.cpuMicros() / advice.onEpoll().cpuMicros()) + " times the CPU of "
                + advice.onEpoll().variant();
        return List.of(
                "Backend: " + backend + ".",
                "         " + ratio
                        + (advice.backendsDiffer() ? "." : ", which is too close to matter: either will do."),
                "Policy:  on uring, "
                        + (uring.variant() == Variant.URING ? "the default (adaptive)" : "buffers=" + uring.variant())
                        + ". Name no sizes: the ring finds its own.",
                "CPU:     " + number(chosen.cpuMicros()) + " µs a request. " + load(chosen));
    }

    public Table predictions() {
        double best = advice.onEpoll().cpuMicros();
        var table = new Table.Builder<Prediction>();
        table.words(advice.measurement().isPresent() ? "measured" : "predicted", each -> contestant(each.variant()));
        table.numbers("µs/request", each -> Optional.of(number(each.cpuMicros())));
        table.numbers("ratio", each -> Optional.of(number(each.cpuMicros() / best)));
        return table.of(advice.predictions());
    }

    /** How far to trust it. */
    public List<String> caveats() {
        Environment machine = advice.fitted().findings().environment();
        String where = machine.kernel() + ", " + machine.cpus() + " x " + machine.cpu()
                + (machine.generator() == null ? ", over loopback." : ".");
        var lines = new ArrayList<String>();
        if (advice.predictions().stream().noneMatch(each -> each.variant() == Variant.HYBRID)) {
            lines.add("These runs lack hybrid, which is what auto picks.");
        }
        Measured measured = advice.measurement().orElse(null);
        if (measured != null) {
            lines.add("Measured in " + measured.stage() + ", with " + measured.processes() + " processes each, on "
                    + where);
            return lines;
        }
        lines.add("The model was fitted on " + where);
        lines.add(ModelView.errorInWords("On other workloads there", advice.accuracy()));
        advice.extrapolations()
                .forEach(each -> lines.add("Extrapolated: " + number(each.value()) + " " + each.quantity()
                        + ", where the runs cover " + number(each.least()) + " to "
                        + number(each.most()) + "."));
        if (advice.busyProcessors() > 1) {
            lines.add("Extrapolated: " + advice.busyProcessors()
                    + " busy processors. The runs had one, and the model knows no contention.");
        }
        return lines;
    }

    /** As {@code compare} takes them: the two between which the choice lies. */
    public List<String> rivals() {
        return List.of(
                contestant(advice.onEpoll().variant()),
                contestant(advice.onUring().variant()));
    }

    private static String contestant(Variant variant) {
        return variant.isNamedPolicy() ? "uring buffers=" + variant : variant.toString();
    }

    private String load(Prediction chosen) {
        double capacity = advice.capacity(chosen);
        String most = "about " + Words.roughly(capacity) + " requests a second";
        if (advice.traffic().isClosedLoop()) {
            return "That is at saturation, which is " + most + ".";
        }
        if (advice.traffic().rate() > capacity) {
            return "The rate is beyond the capacity, which is " + most + ".";
        }
        int busy = advice.busyProcessors();
        return "That keeps " + (busy == 1 ? "one processor " : busy + " processors ") + percent(chosen.utilisation())
                + " busy.";
    }
}

package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Which of this machine's CPUs the server gets, and which the generator or any other helper. */
record CpuPlan(List<Integer> server, List<Integer> generator) {
    /** A request costs the generator about what it costs the best server, so it needs more CPUs to stay ahead. */
    private static final int GENERATOR_CPUS_PER_PROCESSOR = 2;

    static CpuPlan of(List<Integer> allowed, Settings settings, Site site) {
        int processors = settings.number(Setting.PROCESSORS);
        List<Integer> chosenForLoad = site.distant() ? List.of() : site.generatorCpus();
        List<Integer> pool = site.serverCpus().isEmpty() ? allowed : site.serverCpus();
        // A kernel polling thread is meant to have a CPU of its own.
        boolean roomForPollers = settings.is(Setting.RING, "sqpoll") && allowed.size() > 2 * processors;
        List<Integer> server = pool.stream()
                .sorted(Comparator.comparing(chosenForLoad::contains))
                .limit(roomForPollers ? 2L * processors : processors)
                .toList();
        List<Integer> free = allowed.stream()
                .filter(cpu -> !server.contains(cpu) && !site.serverCpus().contains(cpu))
                .toList();
        List<Integer> last = free.isEmpty()
                ? List.of(allowed.getLast())
                : free.subList(Math.max(0, free.size() - GENERATOR_CPUS_PER_PROCESSOR * processors), free.size());
        return new CpuPlan(server, chosenForLoad.isEmpty() ? List.copyOf(last) : chosenForLoad);
    }

    boolean isShared() {
        return generator.stream().anyMatch(server::contains);
    }

    List<Integer> all() {
        return Stream.concat(server.stream(), generator.stream()).distinct().toList();
    }
}

package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.List;
import java.util.stream.Stream;

/** Which CPUs the server and the generator get. */
record CpuPlan(List<Integer> server, List<Integer> generator) {
    /** A request costs the generator about what it costs the best server, so it needs more CPUs to stay ahead. */
    private static final int GENERATOR_CPUS_PER_PROCESSOR = 2;

    static CpuPlan of(List<Integer> allowed, Settings settings) {
        int processors = settings.number(Setting.PROCESSORS);
        // A kernel polling thread is meant to have a CPU of its own.
        boolean roomForPollers = settings.is(Setting.RING, "sqpoll") && allowed.size() > 2 * processors;
        int server = Math.min(roomForPollers ? 2 * processors : processors, allowed.size());
        int generator = Math.clamp(allowed.size() - server, 1, GENERATOR_CPUS_PER_PROCESSOR * processors);
        return new CpuPlan(allowed.subList(0, server), allowed.subList(allowed.size() - generator, allowed.size()));
    }

    boolean isShared() {
        return generator.stream().anyMatch(server::contains);
    }

    List<Integer> all() {
        return Stream.concat(server.stream(), generator.stream()).distinct().toList();
    }
}

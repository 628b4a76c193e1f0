package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.load.Load;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * One run to measure, in fresh processes.
 *
 * @param settings the contestant's and the workload's settings, not yet checked
 * @param maxProcessors the largest number of processors of any contestant at the same point
 * @param minWarmup the least warm-up of a JVM; it goes on until the rate is steady
 * @param maxWarmup when warm-up ends even if the rate is not steady
 * @param measuring the total length of its windows
 * @param seed seeds payloads, arrival times and the order of turns
 * @param waitsOutSteal whether it may take longer in order to wait out steal time
 */
public record Trial(
        Workload workload,
        Settings settings,
        int maxProcessors,
        Duration minWarmup,
        Duration maxWarmup,
        Duration measuring,
        long seed,
        boolean waitsOutSteal,
        Site site)
        implements Serializable {
    /** A service's first requests load much of its code. */
    private static final int HTTP_SILENCE_SECONDS = 30;
    /**
     * All contestants at a point get the same CPUs. Otherwise only some would share a CPU with the generator, and pay
     * to wake it.
     */
    CpuPlan cpus(List<Integer> allowed) {
        return CpuPlan.of(allowed, settings.with(Setting.PROCESSORS, maxProcessors), site);
    }

    /** Whether the load generator runs on a CPU of the server's. */
    boolean sharesCpus(CpuPlan cpus) {
        return !site.distant() && cpus.isShared();
    }

    Load connect(InetSocketAddress server, CpuPlan cpus, LoadSpec load) throws IOException, InterruptedException {
        Duration silence = Duration.ofSeconds(load.isHttp() ? HTTP_SILENCE_SECONDS : 5)
                .plusMillis(settings.number(Setting.STALL_MS));
        List<Integer> generatorCpus = site.distant() ? site.generatorCpus() : cpus.generator();
        return site.generators()
                .connect(server, load, new LoadGenerator.Conditions(generatorCpus, !sharesCpus(cpus), silence, seed));
    }

    Trial withMaxWarmup(Duration longer) {
        return new Trial(workload, settings, maxProcessors, minWarmup, longer, measuring, seed, waitsOutSteal, site);
    }

    public Trial at(Site other) {
        return new Trial(
                workload, settings, maxProcessors, minWarmup, maxWarmup, measuring, seed, waitsOutSteal, other);
    }
}

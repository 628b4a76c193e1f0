package dev.ringpoll.experiments.remote;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.measure.Bench;
import dev.ringpoll.experiments.measure.ProcessBench;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.subjects.Site;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The machine that runs the servers. These methods answer for this one, and those of a proxy for the other. */
public interface ServerHost {
    ServerHost HERE = new ServerHost() {};

    default Environment environment() throws IOException {
        return Environment.current();
    }

    /** The network namespaces and containers of one machine have the same, and so the same CPUs. */
    default String bootId() throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel/random/boot_id"));
    }

    default Bench bench(Site site) throws IOException {
        if (!site.address().isLoopbackAddress() && NetworkInterface.getByInetAddress(site.address()) == null) {
            throw new IllegalArgumentException("--server-address: the servers' host has no address "
                    + site.address().getHostAddress());
        }
        List<Integer> allowed = Kernel.allowedCpus();
        if (!allowed.containsAll(site.serverCpus())) {
            throw new IllegalArgumentException("--server-cpus: the servers' host has only " + allowed);
        }
        return new ProcessBench(site);
    }
}

package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.load.Load;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.serve.Network;
import java.io.Serializable;
import java.net.InetAddress;
import java.util.List;

/**
 * Where servers and their load run, as seen from the servers' host.
 *
 * @param address the one that servers listen on
 * @param serverCpus empty unless the user chose them
 * @param generatorCpus the same, but never empty if {@code distant}
 * @param distant whether the generator runs under another kernel, so that its CPUs are not this machine's
 * @param generatorFileLimit how many descriptors the generator's process may have
 */
public record Site(
        InetAddress address,
        List<Integer> serverCpus,
        List<Integer> generatorCpus,
        boolean distant,
        long generatorFileLimit,
        Load.Source generators)
        implements Serializable {
    public static final Site LOCAL = local(List.of(), List.of());

    public static Site local(List<Integer> serverCpus, List<Integer> generatorCpus) {
        return new Site(
                Network.LOOPBACK, serverCpus, generatorCpus, false, Kernel.descriptorLimit(), LoadGenerator::connect);
    }
}

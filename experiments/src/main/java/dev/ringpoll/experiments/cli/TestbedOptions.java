package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.load.Load;
import dev.ringpoll.experiments.load.LoadGenerator;
import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.remote.HostConnection;
import dev.ringpoll.experiments.remote.ServerHost;
import dev.ringpoll.experiments.results.Environment;
import dev.ringpoll.experiments.subjects.Site;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of {@code run} and {@code compare} that say where the servers and the load run. */
final class TestbedOptions {
    private static final Pattern CPU_RANGE = Pattern.compile("(\\d{1,4})(?:-(\\d{1,4}))?");
    /** Enough to saturate a few processors, since every generator thread spins. */
    private static final int USUAL_DISTANT_CPUS = 4;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec own;

    @Option(
            names = "--server-prefix",
            paramLabel = "COMMAND",
            description = "Start the servers through this, such as 'ssh server'.")
    String prefix = "";

    @Option(
            names = "--server-address",
            paramLabel = "ADDR",
            description = "With a prefix: the IPv4 address that the servers listen on.")
    String address = "";

    @Option(
            names = "--server-launcher",
            paramLabel = "PATH",
            description = "With a prefix: the ringpoll script there (default: this JDK and jar, at the same paths).")
    @Nullable
    String launcher;

    @Option(
            names = "--server-cpus",
            paramLabel = "LIST",
            description = "Such as 0,2-3. A server gets the first of them, one for each processor (default: all).")
    String serverCpus = "";

    @Option(
            names = "--generator-cpus",
            paramLabel = "LIST",
            description = "The load has a thread on each (default: the last few).")
    String generatorCpus = "";

    Testbed open() throws Exception {
        List<Integer> server = cpus("--server-cpus", serverCpus);
        List<Integer> generator = cpus("--generator-cpus", generatorCpus);
        if (!Kernel.allowedCpus().containsAll(generator)) {
            throw new IllegalArgumentException("--generator-cpus: this host has only " + Kernel.allowedCpus());
        }
        if (prefix.isBlank() != address.isBlank() || (prefix.isBlank() && launcher != null)) {
            throw new IllegalArgumentException(
                    "servers on another host need both --server-prefix and --server-address");
        }
        String choice = (server.isEmpty() ? "" : "server " + server + " ")
                + (generator.isEmpty() ? "" : "generator " + generator);
        Environment here = Environment.current();
        if (prefix.isBlank()) {
            return new Testbed(
                    ServerHost.HERE.bench(Site.local(server, generator)),
                    here.with(choice.strip(), null),
                    flags(),
                    null);
        }
        InetAddress host = Addresses.resolve(address, 0).getAddress();
        if (!(host instanceof Inet4Address)) {
            throw new IllegalArgumentException(
                    "--server-address: the peers listen only on IPv4, and " + address + " is not");
        }
        var connection = new HostConnection(prefix);
        try {
            ServerHost there = connection.start(launcher);
            Environment environment = there.environment().with(choice.strip(), here);
            if (!environment.build().equals(here.build())) {
                throw new IllegalArgumentException(
                        "the servers' host has another build of ringpoll; copy this one there");
            }
            boolean distant = !there.bootId().equals(ServerHost.HERE.bootId());
            if (distant && host.isLoopbackAddress()) {
                throw new IllegalArgumentException("--server-address: another machine's loopback cannot be reached");
            }
            // The other side chooses only the port, so load never goes to an address that the user did not name.
            Load.Source loads = (target, spec, conditions) ->
                    LoadGenerator.connect(new InetSocketAddress(host, target.getPort()), spec, conditions);
            var site = new Site(
                    host,
                    server,
                    distant && generator.isEmpty() ? lastCpus() : generator,
                    distant,
                    Kernel.descriptorLimit(),
                    loads);
            return new Testbed(there.bench(site), environment, flags(), connection);
        } catch (Exception e) {
            connection.close();
            throw e;
        }
    }

    /** How many CPUs the experiments may plan for. */
    int cpusToPlanFor(Environment servers) {
        int chosen = cpus("--server-cpus", serverCpus).size();
        return chosen > 0 ? chosen : servers.cpus();
    }

    private String flags() {
        return own.options().stream()
                .flatMap(option -> option.originalStringValues().stream()
                        .map(value -> " " + option.longestName() + " " + Programs.forShell(value)))
                .collect(Collectors.joining());
    }

    private static List<Integer> lastCpus() throws IOException {
        List<Integer> allowed = Kernel.allowedCpus();
        return List.copyOf(allowed.subList(
                allowed.size() - Math.clamp(allowed.size() / 2, 1, USUAL_DISTANT_CPUS), allowed.size()));
    }

    private static List<Integer> cpus(String flag, String list) {
        return Stream.of(list.replaceAll("\\s*-\\s*", "-").split("[,\\s]+"))
                .filter(range -> !range.isEmpty())
                .flatMap(range -> {
                    Matcher ends = CPU_RANGE.matcher(range);
                    int first = ends.matches() ? Integer.parseInt(ends.group(1)) : -1;
                    int last = first < 0 || ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
                    if (first < 0 || last < first) {
                        throw new IllegalArgumentException(
                                flag + ": '" + list + "' is not a list of CPUs, such as 0,2-3");
                    }
                    return IntStream.rangeClosed(first, last).boxed();
                })
                .distinct()
                .sorted()
                .toList();
    }
}

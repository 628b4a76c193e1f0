package dev.ringpoll.experiments.host;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A process with the descendants that it had at one moment, so that a server may be a script or fork workers. */
public record ProcessTree(ProcessProbe root, List<ProcessProbe> descendants) {
    private interface Reading {
        long of(ProcessProbe process) throws IOException;
    }

    public static ProcessTree of(ProcessHandle process) {
        return new ProcessTree(
                new ProcessProbe(process.pid()),
                process.descendants()
                        .map(child -> new ProcessProbe(child.pid()))
                        .toList());
    }

    public long cpuNanos() throws IOException {
        return sum(ProcessProbe::cpuNanos);
    }

    public long rssBytes() throws IOException {
        return sum(ProcessProbe::rssBytes);
    }

    public long threads() throws IOException {
        return sum(ProcessProbe::threads);
    }

    public long kernelWorkers() throws IOException {
        return sum(ProcessProbe::kernelWorkers);
    }

    public Map<Path, Long> contextSwitches() throws IOException {
        Map<Path, Long> byThread = new HashMap<>(root.contextSwitches());
        for (ProcessProbe descendant : descendants) {
            byThread.putAll(descendant.contextSwitches());
        }
        return byThread;
    }

    public long contextSwitchesSince(Map<Path, Long> before) throws IOException {
        return sum(process -> process.contextSwitchesSince(before));
    }

    /** The JIT's threads, in whichever of the processes are JVMs. */
    public List<Path> compilerThreads() throws IOException {
        List<Path> threads = new ArrayList<>(root.compilerThreads());
        for (ProcessProbe descendant : descendants) {
            threads.addAll(descendant.compilerThreads());
        }
        return threads;
    }

    private long sum(Reading reading) throws IOException {
        long total = reading.of(root);
        for (ProcessProbe descendant : descendants) {
            total += reading.of(descendant);
        }
        return total;
    }
}

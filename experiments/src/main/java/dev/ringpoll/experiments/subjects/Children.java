package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The processes of one contestant, which are paused, resumed and killed together. */
public final class Children implements AutoCloseable {
    private final List<ChildProcess> started = new ArrayList<>();

    /** @param role what messages call it, such as "the server" */
    ChildProcess start(String role, List<Integer> cpus, List<String> command) throws IOException {
        ChildProcess child = new ChildProcess(role, cpus, command);
        started.add(child);
        return child;
    }

    public void pause() throws InterruptedException {
        for (ChildProcess child : started) {
            child.pause();
        }
    }

    public void resume() throws InterruptedException {
        for (ChildProcess child : started) {
            child.resume();
        }
    }

    /** The cause of a failure, with the last words of the process that died, or else of the first. */
    public String explain(IOException failure) throws InterruptedException {
        ChildProcess witness = started.isEmpty() ? null : started.getFirst();
        for (ChildProcess child : started) {
            if (child.hasDied()) {
                witness = child;
                break;
            }
        }
        ChildProcess.throwIfShuttingDown();
        return witness == null ? String.valueOf(failure.getMessage()) : witness.explain(failure);
    }

    @Override
    public void close() {
        started.forEach(ChildProcess::close);
        started.clear();
    }
}

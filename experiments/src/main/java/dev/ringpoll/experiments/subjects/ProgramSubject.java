package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.model.Workload;
import java.io.IOException;
import java.util.Map;

/** A program without I/O, in one pinned process. */
@SuppressWarnings("NullAway.Init") // start sets the field, before the first report.
final class ProgramSubject extends SelfDrivenSubject {
    private ChildProcess program;

    ProgramSubject(Trial trial, TrialProcesses processes) throws IOException {
        super(trial, processes);
    }

    @Override
    ChildProcess start() throws IOException {
        program = processes.start("the program", cpus.server(), ChildMain.command(Workload.PROGRAM, settings));
        return program;
    }

    @Override
    Map<String, Long> report() throws IOException, InterruptedException {
        return ControlChannel.counters(program);
    }

    @Override
    public Measurement finish(Metrics metrics) throws IOException, InterruptedException {
        // Counters first, since the collections disturb the program.
        super.finish(metrics);
        metrics.putCount("peak_heap_bytes", ControlChannel.peakHeapBytes(program));
        return metrics.toMeasurement();
    }
}

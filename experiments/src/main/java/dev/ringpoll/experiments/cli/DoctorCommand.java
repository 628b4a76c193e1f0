package dev.ringpoll.experiments.cli;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.files.DataFile;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.profile.SyscallCounter;
import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.experiments.subjects.Preflight;
import dev.ringpoll.jdk.JvmRequirements;
import dev.ringpoll.uring.UringSupport;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.TextTable;

@Command(name = "doctor", description = "Say what this kernel, JDK and these limits allow, and how to mend the rest.")
@SuppressWarnings("NullAway.Init") // call sets the table.
public final class DoctorCommand extends Subcommand {
    /** The largest standard load, with room for the JVM's own. */
    private static final long WANTED_DESCRIPTORS = 10_200;

    private static final long WANTED_LOCKED_BYTES = 8 << 20;
    private static final long STEAL_SAMPLE_NANOS = 500_000_000;

    private TextTable table;
    private boolean broken;

    @Override
    public Integer call() throws IOException, InterruptedException {
        table = TextTable.forColumns(
                spec.commandLine().getColorScheme(),
                new Column(9, 0, Column.Overflow.WRAP),
                new Column(30, 0, Column.Overflow.WRAP),
                new Column(71, 1, Column.Overflow.WRAP));
        want(true, "Linux", System.getProperty("os.version") + " on " + System.getProperty("os.arch"), "");
        try {
            JvmRequirements.check();
            need(true, "JDK", Runtime.version().toString(), "");
        } catch (UnsupportedOperationException | IllegalStateException e) {
            need(false, "JDK", Runtime.version().toString(), String.valueOf(e.getMessage()));
        }
        // The other checks make their system calls through ringpoll.
        if (!broken) {
            checkKernel();
            checkLimits();
            checkCpus();
            Optional<String> missing = Preflight.whyNoLauncher();
            need(missing.isEmpty(), "taskset", missing.isEmpty() ? "found" : "not on the PATH", missing.orElse(""));
            want("counting system calls", SyscallCounter.whyUnavailable());
            want("O_DIRECT", DataFile.whyUnavailable(true));
        }
        out().println(table.toString().stripTrailing());
        return broken ? 1 : 0;
    }

    private void checkKernel() {
        try (IoRuntime io = IoRuntime.builder().backend("auto").processors(1).start()) {
            need(true, "backend auto", io.backendName() + ": " + io.backendReason(), "");
        } catch (IOException e) {
            need(false, "backend auto", "does not start", String.valueOf(e.getMessage()));
        }
        for (UringSupport.Feature feature : UringSupport.probe()) {
            String detail = feature.detail().isEmpty() ? (feature.available() ? "works" : "absent") : feature.detail();
            String cure = " or later, with io_uring allowed by kernel.io_uring_disabled and any seccomp profile";
            want(feature.available(), feature.name(), detail, "needs Linux " + feature.firstKernel() + cure);
        }
    }

    private void checkLimits() throws IOException {
        long descriptors = Kernel.descriptorLimit();
        String cure = "10,000 connections need " + WANTED_DESCRIPTORS
                + ": raise the hard limit (ulimit -Hn, or nofile in /etc/security/limits.conf), or pass smaller --connections";
        want(descriptors >= WANTED_DESCRIPTORS, "descriptor limit", Long.toString(descriptors), cure);

        long locked = Kernel.lockableBytes();
        String limit = locked == Long.MAX_VALUE ? "none for this process" : (locked >> 10) + " KiB";
        cure =
                "rings and registered buffers count against it: run 'ulimit -l 8192', or raise memlock in /etc/security/limits.conf";
        want(locked >= WANTED_LOCKED_BYTES, "locked-memory limit", limit, cure);
    }

    private void checkCpus() throws IOException, InterruptedException {
        List<Integer> cpus = Kernel.allowedCpus();
        String who = cpus.size() < 2 ? "every server" : "a server with two processors";
        want(cpus.size() >= 4, "CPUs", cpus.size() + " usable", who + " shares CPUs with its generator; use 4 or more");

        // Nothing is stolen from an idle CPU.
        MachineTimes start = MachineTimes.of(cpus);
        Kernel.occupy(cpus, STEAL_SAMPLE_NANOS);
        long steal = Math.round(MachineTimes.of(cpus).stealPercentSince(start));
        String cure = "other virtual machines are taking these CPUs; measure later, or on dedicated cores";
        want(steal <= Measurement.STEAL_LIMIT_PERCENT, "steal time", steal + "% with every CPU busy", cure);
    }

    /** Without it nothing can be measured. */
    private void need(boolean good, String subject, String detail, String cure) {
        broken |= !good;
        addRow(good, "broken", subject, detail, cure);
    }

    /** Without it some experiments or settings will not run, or will be noisy. */
    private void want(boolean good, String subject, String detail, String cure) {
        addRow(good, "limited", subject, detail, cure);
    }

    private void want(String subject, Optional<String> whyNot) {
        want(whyNot.isEmpty(), subject, whyNot.isEmpty() ? "works" : "no", whyNot.orElse(""));
    }

    private void addRow(boolean good, String otherwise, String subject, String detail, String cure) {
        table.addRowValues(good ? "ok" : otherwise, subject, detail);
        if (!good) {
            table.addRowValues("", "", "-> " + cure);
        }
    }
}

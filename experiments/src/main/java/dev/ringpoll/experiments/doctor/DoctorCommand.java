package dev.ringpoll.experiments.doctor;

import dev.ringpoll.IoRuntime;
import dev.ringpoll.experiments.files.DataFile;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.MachineTimes;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.profile.SyscallCounter;
import dev.ringpoll.jdk.JvmRequirements;
import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.uring.UringSupport;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.TextTable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "doctor", description = "Say what this kernel, JDK and these limits allow, and how to mend the rest.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DoctorCommand implements Callable<Integer> {
    private static final int CAP_IPC_LOCK = 14;
    private static final long STEAL_SAMPLE_NANOS = 500_000_000;

    @Spec
    CommandSpec command;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Finding> findings = examine();
        TextTable table = TextTable.forColumns(
                command.commandLine().getColorScheme(),
                new Column(9, 0, Column.Overflow.WRAP),
                new Column(30, 0, Column.Overflow.WRAP),
                new Column(71, 1, Column.Overflow.WRAP));
        for (Finding finding : findings) {
            table.addRowValues(finding.verdict().name().toLowerCase(Locale.ROOT), finding.subject(), finding.detail());
            if (!finding.cure().isEmpty()) {
                table.addRowValues("", "", "-> " + finding.cure());
            }
        }
        PrintWriter out = command.commandLine().getOut();
        out.print(table);
        out.flush();
        return findings.stream().anyMatch(finding -> finding.verdict() == Finding.Verdict.BROKEN) ? 1 : 0;
    }

    private static List<Finding> examine() throws IOException, InterruptedException {
        String kernel = System.getProperty("os.version") + " on " + System.getProperty("os.arch");
        List<Finding> findings = new ArrayList<>();
        findings.add(new Finding(Finding.Verdict.OK, "Linux", kernel, ""));
        Optional<String> refusal = whyJvmIsRefused();
        findings.add(Checks.jdk(Runtime.version(), refusal));
        if (refusal.isPresent()) {
            // The other checks make their system calls through ringpoll.
            return findings;
        }
        List<Integer> cpus = Kernel.allowedCpus();
        findings.add(defaultBackend());
        UringSupport.probe().stream().map(Checks::feature).forEach(findings::add);
        findings.add(Checks.descriptors(Kernel.descriptorLimit()));
        findings.add(Checks.lockedMemory(Syscalls.softLimit(Abi.RLIMIT_MEMLOCK), mayLockAnyMemory()));
        findings.add(Checks.cpus(cpus.size()));
        findings.add(Checks.steal(stealPercentWhileBusy(cpus)));
        findings.add(Checks.taskset(Programs.isInstalled("taskset")));
        findings.add(Checks.optional("counting system calls", SyscallCounter.whyUnavailable()));
        findings.add(Checks.optional("O_DIRECT", DataFile.whyUnavailable(true)));
        return findings;
    }

    private static Optional<String> whyJvmIsRefused() {
        try {
            JvmRequirements.check();
            return Optional.empty();
        } catch (UnsupportedOperationException | IllegalStateException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private static Finding defaultBackend() {
        try (IoRuntime io = IoRuntime.builder().backend("auto").processors(1).start()) {
            return new Finding(Finding.Verdict.OK, "backend auto", io.backendName() + ": " + io.backendReason(), "");
        } catch (IOException e) {
            return new Finding(
                    Finding.Verdict.BROKEN, "backend auto", "does not start", String.valueOf(e.getMessage()));
        }
    }

    private static boolean mayLockAnyMemory() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("CapEff:"))
                .mapToLong(line ->
                        Long.parseUnsignedLong(line.replace("CapEff:", "").strip(), 16))
                .anyMatch(capabilities -> (capabilities >> CAP_IPC_LOCK & 1) != 0);
    }

    /** Nothing is stolen from an idle CPU. */
    private static double stealPercentWhileBusy(List<Integer> cpus) throws IOException, InterruptedException {
        MachineTimes start = MachineTimes.of(cpus);
        Kernel.occupy(cpus, STEAL_SAMPLE_NANOS);
        return MachineTimes.of(cpus).stealPercentSince(start);
    }
}

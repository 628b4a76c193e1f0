package dev.ringpoll.experiments.remote;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.subjects.Jvm;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts {@link HostMain} through a command prefix, and talks to it over that command's input and output. */
public final class HostConnection implements Closeable, RemoteCalls.Lines {
    private final ChildProcess shell;
    private @Nullable ScheduledExecutorService heartbeat;

    public HostConnection(String prefix) throws IOException {
        shell = new ChildProcess(
                "the command '" + prefix + "'", Kernel.allowedCpus(), List.of("sh", "-c", "exec " + prefix + " sh"));
        shell.letTidyUp();
    }

    /** @param launcher the {@code ringpoll} script there, or null to run this JVM's own command */
    public ServerHost start(@Nullable String launcher) throws Exception {
        List<String> command = launcher == null ? Jvm.command(HostMain.class, List.of()) : List.of(launcher, "host");
        // As input the line is parsed once. As an argument, ssh would have it parsed once more than other prefixes do.
        send("cd " + Programs.forShell(Path.of("").toAbsolutePath().toString()) + " 2>/dev/null; exec "
                + command.stream().map(Programs::forShell).collect(Collectors.joining(" ")));
        ServerHost host = (ServerHost) new RemoteCalls(this).await();
        // Not sooner, or the shell would read it.
        heartbeat = Heartbeat.start(() -> send(""));
        return Objects.requireNonNull(host);
    }

    @Override
    public void send(String line) {
        try {
            shell.send(line);
        } catch (IOException _) {
            // The next receive reports it, with what the command said.
        }
    }

    @Override
    public String receive() throws InterruptedException {
        try {
            String line;
            do {
                line = shell.await(Heartbeat.MARK);
            } while (line.isEmpty());
            return line;
        } catch (IOException e) {
            boolean _ = shell.hasDied();
            ChildProcess.throwIfShuttingDown();
            String what = heartbeat == null
                    ? "cannot start ringpoll on the servers' host"
                    : "lost the connection to the servers' host";
            throw new UncheckedIOException(new IOException(shell.explain(new IOException(what)), e));
        }
    }

    @Override
    public void close() {
        if (heartbeat != null) {
            heartbeat.shutdownNow();
        }
        shell.close();
    }
}

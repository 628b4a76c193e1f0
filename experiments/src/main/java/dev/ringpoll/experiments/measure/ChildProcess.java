package dev.ringpoll.experiments.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.host.ProcessProbe;
import dev.ringpoll.experiments.host.ProcessTree;
import dev.ringpoll.experiments.host.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/**
 * A pinned process that we talk to in lines. It leads a process group, so that signals reach all that it starts. The
 * group is killed on close, and however this JVM ends.
 */
final class ChildProcess implements AutoCloseable {
    private static final Duration REPLY_LIMIT = Duration.ofSeconds(30);
    /** A dying process closes its sockets a moment before it can be waited for. */
    private static final Duration DYING = Duration.ofMillis(200);

    private static final Duration STOPPING_STEP = Duration.ofMillis(1);
    private static final int MOST_STOPPING_STEPS = 2000;
    private static final int THREADS_WOKEN_A_STEP = 50;

    /** Its input ends when this JVM is killed. It is in neither group, since one may be stopped and the other killed. */
    private static final String WATCHDOG = "read -r _; kill -s KILL -- -$1 $1";

    private static final int KEPT_LINES = 4;
    private static final int KEPT_CHARACTERS = 600;
    private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();

    private static volatile boolean shuttingDown;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            shuttingDown = true;
            RUNNING.forEach(ChildProcess::kill);
        }));
    }

    private final String role;
    private final Process process;
    private final Process watchdog;
    /** Output and errors; an empty element marks their end. */
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>(1024);

    private final List<String> remarks = new ArrayList<>();

    ChildProcess(String role, List<Integer> cpus, List<String> command) throws IOException {
        this.role = role;
        List<String> wrapped = new ArrayList<>(List.of("setsid"));
        wrapped.addAll(Programs.pinned(cpus, command));
        process = new ProcessBuilder(wrapped).redirectErrorStream(true).start();
        watchdog = new ProcessBuilder("setsid", "sh", "-c", WATCHDOG, "watchdog", Long.toString(process.pid())).start();
        RUNNING.add(this);
        Thread.ofPlatform().daemon().name("child-output").start(this::collectOutput);
    }

    /** Ctrl-C kills the children too, and that is no fault of a contestant's. */
    static void throwIfShuttingDown() throws InterruptedException {
        if (shuttingDown) {
            throw new InterruptedException("the run was stopped");
        }
    }

    ProcessProbe probe() {
        return new ProcessProbe(process.pid());
    }

    ProcessTree tree() {
        return ProcessTree.of(process.toHandle());
    }

    /** Returns once the process uses no more CPU. Each thread has to run in order to stop, and there may be thousands. */
    void pause() throws InterruptedException {
        Kernel.signalGroup(process.pid(), Kernel.SIGSTOP);
        awaitIdle(_ -> MOST_STOPPING_STEPS);
    }

    /** Each thread runs again too. A process may never be idle, so this waits only as long as that can take. */
    void resume() throws InterruptedException {
        Kernel.signalGroup(process.pid(), Kernel.SIGCONT);
        awaitIdle(threads -> threads / THREADS_WOKEN_A_STEP);
    }

    private void awaitIdle(LongUnaryOperator mostStepsForThreads) throws InterruptedException {
        try {
            ProcessTree tree = tree();
            long mostSteps = mostStepsForThreads.applyAsLong(tree.threads());
            long seenNanos = -1;
            for (int step = 0; step < mostSteps && seenNanos != tree.cpuNanos(); step++) {
                seenNanos = tree.cpuNanos();
                Thread.sleep(STOPPING_STEP);
            }
        } catch (IOException _) {
            // It has ended, which its next step reports.
        }
    }

    boolean endsWellWithoutInput() throws IOException, InterruptedException {
        process.getOutputStream().close();
        return process.waitFor(REPLY_LIMIT) && process.exitValue() == 0;
    }

    void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** Forgets the lines so far that start with {@code prefix}. */
    void discard(String prefix) {
        lines.removeIf(line -> line.orElse("").startsWith(prefix));
    }

    /** Returns the rest of the next line that starts with {@code prefix}, in any letter case. */
    String await(String prefix) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + REPLY_LIMIT.toNanos();
        String missing = role + " printed no line that starts with '" + prefix.strip() + "'";
        while (true) {
            long leftNanos = endNanos - System.nanoTime();
            Optional<String> next = leftNanos > 0 ? lines.poll(leftNanos, TimeUnit.NANOSECONDS) : null;
            if (next == null) {
                throw new IOException(missing + " within " + REPLY_LIMIT.toSeconds() + " s");
            }
            String line = next.orElseThrow(() -> new IOException(missing));
            if (line.regionMatches(true, 0, prefix, 0, prefix.length())) {
                return line.substring(prefix.length());
            }
            if (remarks.size() < KEPT_LINES) {
                remarks.add(line);
            }
        }
    }

    boolean hasDied() throws InterruptedException {
        return process.waitFor(DYING);
    }

    /** Adds what the process has to say to a failure that it may have caused. */
    String explain(IOException failure) {
        lines.forEach(line -> line.ifPresent(remarks::add));
        String said = remarks.stream()
                .limit(KEPT_LINES)
                .map(String::strip)
                .collect(Collectors.joining(" "))
                .replaceAll("\\p{Cc}", " ");
        return (process.isAlive() ? "" : role + " died with exit status " + process.exitValue() + ": ")
                + failure.getMessage()
                + (said.isEmpty() ? "" : "; it said: " + said.substring(0, Math.min(said.length(), KEPT_CHARACTERS)));
    }

    @Override
    public void close() {
        kill();
        process.onExit().join();
        watchdog.onExit().join();
        RUNNING.remove(this);
    }

    private void kill() {
        // Descendants too, since one may have left the group. The process itself too, since it may have none yet.
        List<ProcessHandle> descendants = process.descendants().toList();
        Kernel.signalGroup(process.pid(), Kernel.SIGKILL);
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        watchdog.destroyForcibly();
    }

    private void collectOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                // A process that floods us loses lines, and is never held up.
                boolean _ = lines.offer(Optional.of(line));
            }
        } catch (IOException _) {
            // Killing the process closes the stream.
        }
        boolean _ = lines.offer(Optional.empty());
    }
}

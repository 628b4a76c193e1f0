package dev.ringpoll.experiments.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Closeable;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * A pinned process that we talk to in lines. It leads a process group, so that signals reach all that it starts. A
 * watchdog ends it when the watchdog's input ends, which happens on close and however this JVM ends.
 */
public final class ChildProcess implements Closeable {
    public static final Duration REPLY_LIMIT = Duration.ofSeconds(30);

    /** A dying process closes its sockets a moment before it can be waited for. */
    private static final Duration EXIT_GRACE = Duration.ofMillis(200);

    /** Something that it started may keep its output open. */
    private static final Duration OUTPUT_GRACE = Duration.ofSeconds(3);

    private static final Duration IDLE_POLL_INTERVAL = Duration.ofMillis(1);
    private static final int MAX_IDLE_POLLS = 2000;
    private static final int THREADS_WOKEN_PER_POLL = 50;
    private static final int TIDYING_SECONDS = 5;
    private static final int MAX_KEPT_LINES = 1024;

    /**
     * The watchdog's script. Its arguments are the pid and, optionally, a database's folder. A database gets 30 s to
     * free its shared memory. The script kills the pid as well as the group, since setsid may not have created the
     * group yet.
     */
    private static final String WATCHDOG = """
            read -r _
            if [ -n "$2" ] && kill -s INT $1; then
                tries=0
                while [ $((tries += 1)) -le 1500 ] && grep -q "^State:.[^Z]" /proc/$1/status; do sleep 0.02; done
            fi
            kill -s KILL -- -$1 $1
            [ -z "$2" ] || rm -rf -- "$2"
            """;

    private static final Set<ChildProcess> RUNNING = ConcurrentHashMap.newKeySet();
    private static volatile boolean shuttingDown;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            shuttingDown = true;
            RUNNING.forEach(ChildProcess::close);
        }));
    }

    private final String role;
    private final Process process;

    /** Runs in its own process group, since the child's group may be stopped and this JVM's may be killed. */
    private final Process watchdog;

    private final Thread collector;

    /** Output and errors; an empty element marks their end. */
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>(MAX_KEPT_LINES);

    /** The lines that nobody waited for. */
    private final List<String> skippedLines = new ArrayList<>();

    private volatile boolean tidiesUp;

    /** @param role what messages call it, such as "the server" */
    public ChildProcess(String role, List<Integer> cpus, List<String> command) throws IOException {
        this(role, cpus, command, "");
    }

    /** @param databaseFolder unless empty, the process is asked to stop before it is killed, and the folder then removed */
    public ChildProcess(String role, List<Integer> cpus, List<String> command, String databaseFolder)
            throws IOException {
        this.role = role;
        String cpuList = cpus.stream().map(String::valueOf).collect(Collectors.joining(","));
        List<String> pinned = new ArrayList<>(List.of("setsid", "taskset", "-c", cpuList));
        pinned.addAll(command);
        process = new ProcessBuilder(pinned).redirectErrorStream(true).start();
        watchdog = new ProcessBuilder(
                        "setsid", "sh", "-c", WATCHDOG, "watchdog", Long.toString(process.pid()), databaseFolder)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        RUNNING.add(this);
        collector = Thread.ofPlatform().daemon().name("child-output").start(this::collectOutput);
    }

    /** Ctrl-C ends the child processes too, which must not count as a contestant's failure. */
    public static void throwIfShuttingDown() throws InterruptedException {
        if (shuttingDown || Thread.interrupted()) {
            throw new InterruptedException("the run was stopped");
        }
    }

    /** For a process that removes its own files and children when its input ends. Closing then gives it time for that. */
    public void letTidyUp() {
        tidiesUp = true;
    }

    /** Returns a probe of the process and its current descendants. */
    public ProcessProbe probe() {
        return ProcessProbe.of(process.toHandle());
    }

    /** Returns once the process uses no more CPU. Each thread has to run in order to stop, and there may be thousands. */
    public void pause() throws InterruptedException {
        Kernel.signalGroup(process.pid(), Kernel.SIGSTOP);
        awaitIdle(_ -> MAX_IDLE_POLLS);
    }

    /** Waits while the threads wake up. A process may never become idle, so the wait is limited by its thread count. */
    public void resume() throws InterruptedException {
        Kernel.signalGroup(process.pid(), Kernel.SIGCONT);
        awaitIdle(threads -> threads / THREADS_WOKEN_PER_POLL);
    }

    private void awaitIdle(LongUnaryOperator maxPollsForThreads) throws InterruptedException {
        try {
            ProcessProbe probe = probe();
            long maxPolls = maxPollsForThreads.applyAsLong(probe.threads());
            long seenNanos = -1;
            for (int poll = 0; poll < maxPolls && seenNanos != probe.cpuNanos(); poll++) {
                seenNanos = probe.cpuNanos();
                Thread.sleep(IDLE_POLL_INTERVAL);
            }
        } catch (IOException _) {
            // The process has ended. The next operation on it reports that.
        }
    }

    public void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** Closes the process's input, and fails unless it then exits with status 0. */
    public void finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        if (!process.waitFor(REPLY_LIMIT) || process.exitValue() != 0) {
            throw new IOException(explain(new IOException(role + " did not end in good order")));
        }
    }

    /** Forgets the lines so far that start with {@code prefix}. */
    public void discard(String prefix) {
        lines.removeIf(line -> line.orElse("").startsWith(prefix));
    }

    /** Returns the rest of the next line that starts with {@code prefix}, in any letter case. */
    public String await(String prefix) throws IOException, InterruptedException {
        Predicate<String> starts = line -> line.regionMatches(true, 0, prefix, 0, prefix.length());
        return await(starts, "starts with '" + prefix.strip() + "'").substring(prefix.length());
    }

    /** @param what completes "a line that" */
    public String await(Predicate<String> wanted, String what) throws IOException, InterruptedException {
        long endNanos = System.nanoTime() + REPLY_LIMIT.toNanos();
        String missing = role + " printed no line that " + what;
        while (true) {
            long leftNanos = endNanos - System.nanoTime();
            Optional<String> next = leftNanos > 0 ? lines.poll(leftNanos, TimeUnit.NANOSECONDS) : null;
            if (next == null) {
                throw new IOException(missing + " within " + REPLY_LIMIT.toSeconds() + " s");
            }
            String line = next.orElseThrow(() -> new IOException(missing));
            if (wanted.test(line)) {
                return line;
            }
            if (skippedLines.size() < MAX_KEPT_LINES) {
                skippedLines.add(line);
            }
        }
    }

    /**
     * Waits for the line that shows that the process has started. If none comes, closes it and fails with its output.
     */
    public ChildProcess awaitStartup(Predicate<String> readyLine, String what)
            throws IOException, InterruptedException {
        try {
            await(readyLine, what);
            return this;
        } catch (IOException e) {
            try (ChildProcess _ = this) {
                throw new IOException(explain(e), e);
            }
        } catch (InterruptedException e) {
            close();
            throw e;
        }
    }

    /** Waits a moment for the process to exit. If it does, this also waits until all its output has been read. */
    public boolean hasDied() throws InterruptedException {
        boolean died = process.waitFor(EXIT_GRACE);
        if (died) {
            collector.join(OUTPUT_GRACE);
        }
        return died;
    }

    /** Describes a failure that the process may have caused, with its exit status and output. */
    public String explain(IOException failure) {
        String said = Programs.quote(
                Stream.concat(skippedLines.stream(), lines.stream().flatMap(Optional::stream)));
        return (process.isAlive() ? "" : role + " died with exit status " + process.exitValue() + ": ")
                + failure.getMessage()
                + (said.isEmpty() ? "" : "; it said: " + said);
    }

    @Override
    public void close() {
        if (tidiesUp) {
            IOUtils.closeQuietly(process.getOutputStream());
            process.onExit()
                    .completeOnTimeout(process, TIDYING_SECONDS, TimeUnit.SECONDS)
                    .join();
        }
        // A descendant may have left the group.
        List<ProcessHandle> descendants = process.descendants().toList();
        IOUtils.closeQuietly(watchdog.getOutputStream());
        watchdog.onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        RUNNING.remove(this);
    }

    private void collectOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                keep(Optional.of(line));
            }
        } catch (IOException _) {
            // Killing the process closes the stream.
        }
        keep(Optional.empty());
    }

    /** Drops the oldest line if it must, so that the process never blocks on its output. */
    private void keep(Optional<String> line) {
        while (!lines.offer(line)) {
            lines.poll();
        }
    }
}

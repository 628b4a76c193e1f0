package dev.ringpoll.experiments.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringpoll.experiments.host.ChildProcess;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** What runs on the servers' host. It exits when its input ends or falls silent, and its servers end with it. */
public final class HostMain implements RemoteCalls.Lines {
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private volatile long heardNanos = System.nanoTime();

    private HostMain() {}

    public static void main(String[] arguments) throws Exception {
        var lines = new HostMain();
        Thread.ofPlatform().daemon().start(lines::readUntilEnd);
        // These two have a thread each, since a send blocks for ever once a cut connection is full.
        Heartbeat.start(() -> lines.send(""));
        Heartbeat.start(lines::exitIfSilent);
        var calls = new RemoteCalls(lines);
        calls.offer(ServerHost.HERE);
        calls.await();
    }

    @Override
    public void send(String line) {
        System.out.println(Heartbeat.MARK + line);
    }

    @Override
    public String receive() throws InterruptedException {
        return messages.take();
    }

    private void readUntilEnd() {
        try {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> {
                heardNanos = System.nanoTime();
                if (!line.isEmpty()) {
                    messages.add(line);
                }
            });
        } finally {
            System.exit(0);
        }
    }

    private void exitIfSilent() {
        if (System.nanoTime() - heardNanos > ChildProcess.REPLY_LIMIT.toNanos()) {
            System.exit(1);
        }
    }
}

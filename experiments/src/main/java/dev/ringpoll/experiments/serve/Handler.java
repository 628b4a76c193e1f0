package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;

/** Serves connections, each on its own thread. One instance is shared by all of them. */
abstract class Handler {
    final LongAdder timeouts = new LongAdder();
    private final int deadlineMillis;
    private final long workNanos;

    Handler(Settings settings) {
        deadlineMillis = settings.number(Setting.DEADLINE_MS, 0);
        workNanos = Math.round(Double.parseDouble(settings.text(Setting.WORK_US, "0")) * 1000);
    }

    /** Returns when the peer is done. The caller closes the connection. */
    abstract void serve(Connection connection) throws IOException;

    /** The buffers that each connection's thread holds on the heap, even while it waits. */
    int heapBufferBytes() {
        return 0;
    }

    int nativeBufferBytes() {
        return 0;
    }

    final void moveDeadline(Connection connection) throws IOException {
        if (deadlineMillis > 0) {
            connection.limitNextRead(deadlineMillis);
        }
    }

    final void work() {
        if (workNanos > 0) {
            spin(workNanos);
        }
    }

    static void spin(long nanos) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos) {
            Thread.onSpinWait();
        }
    }
}

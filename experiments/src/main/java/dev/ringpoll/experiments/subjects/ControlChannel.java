package dev.ringpoll.experiments.subjects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import dev.ringpoll.experiments.host.ChildProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** Both ends of the line protocol by which a measured JVM reports on itself, over its standard input and output. */
final class ControlChannel {
    private static final String COUNTERS = "counters";
    private static final String MEMORY = "memory";
    private static final String LATENCY = "latency";
    private static final String PEAK_HEAP = "peak_heap";
    private static final String REPLY = "reply";

    /** A measured JVM's own counters. */
    interface Source {
        Map<String, Long> counters() throws IOException;

        /** The latencies since the last call, in nanoseconds. Only a JVM that makes its own load has them. */
        default Histogram latency() {
            throw new UnsupportedOperationException("this process records no latency");
        }

        default long peakHeapBytes() throws InterruptedException {
            throw new UnsupportedOperationException("this process does not watch its heap");
        }
    }

    private ControlChannel() {}

    static Map<String, Long> counters(ChildProcess child) throws IOException, InterruptedException {
        return ask(child, COUNTERS);
    }

    /** The counters and the live memory. This runs a full collection. */
    static Map<String, Long> memory(ChildProcess child) throws IOException, InterruptedException {
        return ask(child, MEMORY);
    }

    static long peakHeapBytes(ChildProcess child) throws IOException, InterruptedException {
        return Metrics.get(ask(child, PEAK_HEAP), PEAK_HEAP);
    }

    static Histogram latency(ChildProcess child) throws IOException, InterruptedException {
        child.send(LATENCY);
        try {
            return Histogram.fromString(child.await(REPLY).strip());
        } catch (DataFormatException e) {
            throw new IOException("the latencies are not a histogram", e);
        }
    }

    private static String encode(Histogram histogram) {
        ByteBuffer bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(bytes);
        return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
    }

    /** Answers until the input ends, as it does when the parent dies; then ends this JVM. */
    static void answerUntilEndOfInput(Source source) throws IOException, InterruptedException {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            if (request.equals(LATENCY)) {
                System.out.println(REPLY + " " + encode(source.latency()));
                continue;
            }
            Map<String, Long> values = new HashMap<>();
            if (request.equals(MEMORY)) {
                addMemory(values);
            } else if (request.equals(PEAK_HEAP)) {
                values.put(PEAK_HEAP, source.peakHeapBytes());
            }
            values.putAll(source.counters());
            long ownBytes = threads.getCurrentThreadAllocatedBytes();
            values.put("allocated_bytes", threads.getTotalThreadAllocatedBytes() - ownBytes);
            StringBuilder reply = new StringBuilder(REPLY);
            for (Map.Entry<String, Long> value : values.entrySet()) {
                reply.append(' ').append(value.getKey()).append(' ').append(value.getValue());
            }
            System.out.println(reply);
        }
        Runtime.getRuntime().halt(0);
    }

    private static void addMemory(Map<String, Long> values) {
        long direct = 0;
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            direct += pool.getMemoryUsed();
        }
        // The serial collector leaves some dead objects in place, except in every fourth full collection.
        long live = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            System.gc();
            live = Math.min(
                    live,
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        }
        values.put("live_heap_bytes", live);
        values.put("direct_bytes", direct);
    }

    private static Map<String, Long> ask(ChildProcess child, String request) throws IOException, InterruptedException {
        child.send(request);
        String[] words = child.await(REPLY).strip().split(" ", -1);
        Map<String, Long> values = new TreeMap<>();
        for (int i = 0; i < words.length; i += 2) {
            values.put(words[i], Long.valueOf(words[i + 1]));
        }
        return values;
    }
}

package dev.ringpoll.uring.files;

import static dev.ringpoll.linux.Abi.EAGAIN;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.spi.Processors;
import dev.ringpoll.uring.kernel.Results;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Makes a call on a regular file through its processor's {@link FileRing} where that pays, and otherwise as a blocking call. */
public final class FileRings implements AutoCloseable {
    /** With fewer threads in file calls or ready to run, a blocking call is cheaper than the ring's two thread switches. */
    private static final int MIN_THREADS = 8;

    private final Processors processors;
    private final List<FileRing> rings = new ArrayList<>();
    /** The calls under way that a ring could make, by the processor on which they began. */
    private final AtomicIntegerArray calls;

    public FileRings(Processors processors) throws IOException {
        this.processors = processors;
        this.calls = new AtomicIntegerArray(processors.size());
        try {
            for (int i = 0; i < processors.size(); i++) {
                rings.add(new FileRing(processors, i));
            }
        } catch (IOException | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** As {@link dev.ringpoll.spi.Driver#transfer}. */
    public long transfer(Descriptor file, FileCall call, long address, int length, long position) {
        int index = processors.currentIndex();
        // The ring would pass any other call to a worker thread of the kernel's, which saves no thread.
        if (index < 0 || position < 0 || !file.isAsynchronous(call)) {
            return file.blockingTransfer(call, address, length, position);
        }
        int underWay = calls.incrementAndGet(index);
        try {
            if (underWay + processors.get(index).runnable() >= MIN_THREADS) {
                int result = rings.get(index).run(new FileRequest(file, call, address, length, position));
                if (!Results.wasNotTried(result) && result != -EAGAIN) {
                    return result;
                }
            }
            return file.blockingTransfer(call, address, length, position);
        } finally {
            calls.decrementAndGet(index);
        }
    }

    public long mappedBytes() {
        return rings.stream().mapToLong(FileRing::mappedBytes).sum();
    }

    @Override
    public void close() {
        rings.forEach(FileRing::close);
    }
}

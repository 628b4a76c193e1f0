package dev.ringpoll.uring.files;

import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_WRITE;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.thread.Parking;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One read or write for a {@link FileRing}, whose caller waits for its end whatever happens. */
final class FileRequest {
    private final Thread caller = Thread.currentThread();
    private final Descriptor file;
    private final FileCall call;
    private final long address;
    private final int length;
    private final long position;

    /** The link in the one {@link RequestStack} that it is in. */
    @Nullable
    FileRequest next;

    /** The count or a negated errno. Published by {@code ended}. */
    int result;

    private volatile boolean ended;

    FileRequest(Descriptor file, FileCall call, long address, int length, long position) {
        this.file = file;
        this.call = call;
        this.address = address;
        this.length = length;
        this.position = position;
    }

    void prepare(Sqe sqe) {
        sqe.fill(call == FileCall.READ ? IORING_OP_READ : IORING_OP_WRITE, file.fd(), address, length);
        sqe.setOffset(position);
    }

    void end() {
        ended = true;
        LockSupport.unpark(caller);
    }

    int awaitResult() {
        boolean interrupted = false;
        while (!ended) {
            interrupted |= Parking.parkUninterruptibly(this);
        }
        if (interrupted) {
            caller.interrupt();
        }
        return result;
    }

    /** What a thread that is parked here waits for. */
    @Override
    public String toString() {
        return call.name().toLowerCase(Locale.ROOT) + " " + file;
    }
}

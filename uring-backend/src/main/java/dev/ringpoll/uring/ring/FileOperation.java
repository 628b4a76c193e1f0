package dev.ringpoll.uring.ring;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_FSYNC;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_READ_FIXED;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_WRITE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_WRITEV;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_WRITE_FIXED;
import static dev.ringpoll.uring.kernel.UringAbi.IOSQE_ASYNC;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.FileCall;
import dev.ringpoll.uring.UringCounter;
import dev.ringpoll.uring.kernel.Results;
import dev.ringpoll.uring.kernel.Sqe;
import java.util.Locale;

/** One call on a regular file. It runs to its end: the kernel cannot take back a transfer that a device has begun. */
public final class FileOperation extends Operation {
    private final Descriptor file;
    private final FileCall call;
    private final long address;
    private final int length;
    private final long position;

    public FileOperation(Descriptor file, FileCall call, long address, int length, long position) {
        this.file = file;
        this.call = call;
        this.address = address;
        this.length = length;
        this.position = position;
    }

    public long run(Rings rings) {
        submit(rings);
        awaitEnd(this);
        if (!Results.wasNotTried(result) && result != -EAGAIN) {
            return result;
        }
        // The ring did nothing: its carrier exited, or it may not start a worker thread. The second cause can last.
        return file.blockingTransfer(call, address, length, position);
    }

    @Override
    protected boolean prepare(Ring ring, Sqe sqe) {
        int slot = call == FileCall.READ || call == FileCall.WRITE ? ring.buffers.slotOf(address) : -1;
        int opcode = switch (call) {
            case READ -> slot < 0 ? IORING_OP_READ : IORING_OP_READ_FIXED;
            case WRITE -> slot < 0 ? IORING_OP_WRITE : IORING_OP_WRITE_FIXED;
            case WRITEV -> IORING_OP_WRITEV;
            case SYNC -> IORING_OP_FSYNC;
        };
        sqe.fill(opcode, file.fd(), address, length);
        sqe.setOffset(position);
        if (slot >= 0) {
            sqe.setBufferIndex(slot);
            ring.processor.count(UringCounter.REGISTERED_TRANSFERS, 1);
        }
        if (position < 0) {
            // The first, non-blocking attempt may write only a part, and another appender could come before the rest.
            sqe.addFlags(IOSQE_ASYNC);
        }
        return true;
    }

    /** What a thread that is parked here waits for. */
    @Override
    public String toString() {
        return call.name().toLowerCase(Locale.ROOT) + " " + file;
    }
}

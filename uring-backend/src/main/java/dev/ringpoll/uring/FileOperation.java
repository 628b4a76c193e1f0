package dev.ringpoll.uring;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.uring.UringAbi.IORING_OP_FSYNC;
import static dev.ringpoll.uring.UringAbi.IORING_OP_READ;
import static dev.ringpoll.uring.UringAbi.IORING_OP_WRITE;

import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.FileCall;
import java.util.Locale;

/** One call on a regular file. It runs to its end: the kernel cannot take back a transfer that a device has begun. */
final class FileOperation extends Operation {
    private final Descriptor file;
    private final FileCall call;
    private final long address;
    private final int length;
    private final long position;

    FileOperation(Descriptor file, FileCall call, long address, int length, long position) {
        this.file = file;
        this.call = call;
        this.address = address;
        this.length = length;
        this.position = position;
    }

    int run(Rings rings) {
        do {
            submit(rings);
            awaitEnd(this);
        } while (isStop(result) || result == -EAGAIN);
        return result;
    }

    @Override
    boolean prepare(Ring ring, long sqe) {
        int opcode = switch (call) {
            case READ -> IORING_OP_READ;
            case WRITE -> IORING_OP_WRITE;
            case SYNC -> IORING_OP_FSYNC;
        };
        Sqe.fill(sqe, opcode, file.fd(), address, length);
        Sqe.setOffset(sqe, position);
        return true;
    }

    /** What a thread that is parked here waits for. */
    @Override
    public String toString() {
        return call.name().toLowerCase(Locale.ROOT) + " " + file;
    }
}

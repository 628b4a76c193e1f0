package dev.ringpoll.spi;

import static dev.ringpoll.linux.Abi.EAGAIN;
import static dev.ringpoll.linux.Abi.EFAULT;
import static dev.ringpoll.linux.Abi.MADV_POPULATE_READ;
import static dev.ringpoll.linux.Abi.MSG_NOSIGNAL;
import static dev.ringpoll.linux.Abi.SYS_madvise;
import static dev.ringpoll.linux.Abi.SYS_read;
import static dev.ringpoll.linux.Abi.SYS_recvfrom;
import static dev.ringpoll.linux.Abi.SYS_sendto;
import static dev.ringpoll.linux.Abi.SYS_write;

import dev.ringpoll.Counter;
import dev.ringpoll.linux.Memory;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.pool.Buffer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An open descriptor's number and kind, its two sides, and the system calls on it that every backend makes. */
public abstract class Descriptor {
    private final Processors processors;
    private final Buffers buffers;
    private final int fd;
    private final Kind kind;
    private final Side in;
    private final Side out;

    /** The address or path that messages name. */
    private volatile Object subject;

    /** Set before the descriptor is shared. */
    private boolean subjectHidden;

    /** Made on the first call that may wait for a disk. Callers may race to make it, and lose nothing but a hint. */
    private @Nullable CallHistory history;

    public enum Kind {
        TCP,
        UNIX,
        UDP,
        PIPE,
        FILE;

        public boolean isStreamSocket() {
            return this == TCP || this == UNIX;
        }
    }

    @SuppressWarnings("this-escape") // A side only keeps the reference.
    protected Descriptor(Processors processors, Buffers buffers, int fd, Kind kind, Object subject) {
        this.processors = processors;
        this.buffers = buffers;
        this.fd = fd;
        this.kind = kind;
        this.subject = subject;
        this.in = new Side(this);
        this.out = new Side(this);
    }

    public Processors processors() {
        return processors;
    }

    public final Buffers buffers() {
        return buffers;
    }

    public final int fd() {
        return fd;
    }

    public Kind kind() {
        return kind;
    }

    /** The side for reads, receives and accepts. */
    public final Side in() {
        return in;
    }

    /** The side for writes, sends and connects. */
    public final Side out() {
        return out;
    }

    public Object subject() {
        return subject;
    }

    public void rename(Object subject) {
        this.subject = subject;
    }

    /** Keeps the address out of exceptions. A thread dump still shows it. */
    public void hideSubjectFromErrors() {
        subjectHidden = true;
    }

    /** How an exception's message names this descriptor. */
    public String nameInErrors() {
        return subjectHidden ? nameWith("socket") : toString();
    }

    /** Moves the descriptor's events to another processor, if the scheduler wants its reader there. */
    protected final void followThread(Side side) {
        int processor = processors.movedTo();
        if (processor >= 0 && side == in) {
            moveTo(processor);
        }
    }

    /** As {@link Endpoint#moveTo}. */
    protected void moveTo(int processor) {}

    /** One non-blocking read. Returns the count, 0 at the end of the stream, or a negated errno. */
    public int tryRead(Span into) {
        int number = kind == Kind.PIPE ? SYS_read : SYS_recvfrom;
        if (!into.wantsLease()) {
            return counted(into.syscall(number, fd, 0, 0, 0));
        }
        Buffer buffer = buffers.borrow(into.remaining());
        int result = counted(Syscalls.fast(number, fd, buffer.address(), into.remaining(), 0, 0, 0));
        into.lendOrRelease(buffer, result);
        return result;
    }

    /** One non-blocking write. Returns the count or a negated errno. */
    public int tryWrite(Span from) {
        return counted(from.syscall(kind == Kind.PIPE ? SYS_write : SYS_sendto, fd, MSG_NOSIGNAL, 0, 0));
    }

    /** Counts a non-blocking system call, and passes on its result. */
    public int counted(long result) {
        processors.count(Counter.DIRECT_CALLS, 1);
        if (result == -EAGAIN) {
            processors.count(Counter.WOULD_BLOCK, 1);
        }
        return (int) result;
    }

    /** Whether other code owns it, and may do all of its waiting elsewhere. It is then watched only from its first wait. */
    public boolean isBorrowed() {
        return false;
    }

    /** Whether the thread that is writing is likely to read this descriptor next. Only a hint. */
    public boolean writerReadsNext() {
        return false;
    }

    /** Whether the kernel can start this call on a file and finish it later, with no thread waiting meanwhile. */
    public boolean isAsynchronous(FileCall call) {
        return false;
    }

    /** Whether a write ends once its bytes are in the page cache, so that it seldom waits for a device. */
    public boolean writesToPageCache() {
        return false;
    }

    /** As {@link Driver#transfer}, with a system call that the processor does not wait for. */
    public long blockingTransfer(FileCall call, long address, int length, long position) {
        return processors.blockingCall(
                call == FileCall.SYNC ? new CallHistory() : history(),
                call.number(position),
                fd,
                address,
                length,
                position);
    }

    /** As {@link Span#faultIn}. Other errors, such as that of a kernel before 5.14, leave the work to the transfer. */
    int faultIn(long address, int length) {
        long start = address & -Memory.PAGE_BYTES;
        long result =
                processors.blockingCall(history(), SYS_madvise, start, address + length - start, MADV_POPULATE_READ, 0);
        return result == -EFAULT ? -EFAULT : 0;
    }

    private CallHistory history() {
        CallHistory known = history;
        if (known == null) {
            history = known = new CallHistory();
        }
        return known;
    }

    @Override
    public String toString() {
        return nameWith(subject);
    }

    private String nameWith(Object what) {
        return kind.name().toLowerCase(Locale.ROOT) + " " + what + " (fd " + fd + ")";
    }
}

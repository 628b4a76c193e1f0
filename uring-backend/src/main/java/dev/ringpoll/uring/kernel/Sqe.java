package dev.ringpoll.uring.kernel;

import static dev.ringpoll.linux.Abi.POLLIN;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_NOP;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_POLL_ADD_MULTI;
import static dev.ringpoll.uring.kernel.UringAbi.IO_URING_SQE;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.linux.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Writes one submission entry at a time into an array, from which a batch is copied to the kernel's queue. Each access to
 * native memory takes hundreds of bytecodes of the compiler's inlining budget, so writing the fields in place would
 * leave even trivial methods of a caller's read and write as calls.
 */
public final class Sqe {
    static final long BYTES = IO_URING_SQE.byteSize();

    private static final int WORDS = (int) BYTES / Long.BYTES;
    private static final int OPCODE = offset("opcode");
    private static final int FLAGS = offset("flags");
    private static final int IOPRIO = offset("ioprio");
    private static final int DESCRIPTOR = offset("fd");
    private static final int OFFSET = offset("off");
    private static final int ADDRESS = offset("addr");
    private static final int LENGTH = offset("len");
    private static final int OPERATION_FLAGS = offset("msg_flags");
    private static final int USER_DATA = offset("user_data");
    private static final int BUFFER_INDEX = offset("buf_index");
    private static final int OPTLEN = offset("file_index");

    /** Laid out as the kernel's array of entries is. */
    private final long[] words;

    private int start;

    Sqe(int entries) {
        words = new long[entries * WORDS];
    }

    /** Chooses the entry that the other methods write. */
    Sqe at(int index) {
        start = index * WORDS;
        return this;
    }

    /** Starts the entry, with every other field zero. Each of those can then be set once. */
    public void fill(int opcode, int fd, long address, int length) {
        fill(opcode, 0, fd, address, length, 0);
    }

    /** Also sets the SQE's flags and the operation's flags. The last 16 bytes are never written, so they stay zero. */
    public void fill(int opcode, int flags, int fd, long address, int length, int operationFlags) {
        put(OPCODE, bits(OPCODE, opcode) | bits(FLAGS, flags) | bits(DESCRIPTOR, fd));
        put(OFFSET, 0);
        put(ADDRESS, address);
        put(LENGTH, bits(LENGTH, length) | bits(OPERATION_FLAGS, operationFlags));
        put(BUFFER_INDEX, 0);
    }

    public void fillNoOp() {
        fill(IORING_OP_NOP, -1, 0, 0);
    }

    /**
     * Turns each signal into a completion. The eventfd must never be drained: a poll that is armed anew then completes at once, so no
     * signal can fall between two polls.
     */
    public void fillWakePoll(EventFd wakeUp) {
        fill(IORING_OP_POLL_ADD, 0, wakeUp.fd(), 0, IORING_POLL_ADD_MULTI, POLLIN);
    }

    public void addFlags(int flags) {
        add(FLAGS, flags);
    }

    /** The flags of a receive or an accept that are io_uring's own, which live in {@code ioprio}. */
    public void setModifiers(int flags) {
        add(IOPRIO, flags);
    }

    /** The flags that the system call would take, or a poll's events. */
    public void setOperationFlags(int flags) {
        add(OPERATION_FLAGS, flags);
    }

    /** The group that the kernel picks from, or the slot of a registered buffer. */
    public void setBufferIndex(int index) {
        add(BUFFER_INDEX, index);
    }

    public void setOffset(long offset) {
        put(OFFSET, offset);
    }

    /** Ends a multishot receive after this many bytes in all (Linux 6.17). */
    public void setByteLimit(int bytes) {
        add(OPTLEN, bytes);
    }

    public void setUserData(long userData) {
        put(USER_DATA, userData);
    }

    public int opcode() {
        return get(OPCODE) & 0xFF;
    }

    public boolean hasModifier(int flag) {
        return (get(IOPRIO) & flag) != 0;
    }

    public boolean hasOperationFlag(int flag) {
        return (get(OPERATION_FLAGS) & flag) != 0;
    }

    long userDataOf(int index) {
        return words[index * WORDS + USER_DATA / Long.BYTES];
    }

    /** Copies some entries to their places in the kernel's array at this address. */
    public void copyTo(long sqes, int first, int count) {
        MemorySegment.copy(
                words, first * WORDS, Memory.ALL, ValueLayout.JAVA_LONG, sqes + first * BYTES, count * WORDS);
    }

    /** The field in the low bits, with whatever follows it in its word above them. */
    private int get(int field) {
        return (int) (words[start + field / Long.BYTES] >>> (Byte.SIZE * (field % Long.BYTES)));
    }

    private void put(int field, long word) {
        words[start + field / Long.BYTES] = word;
    }

    private void add(int field, int value) {
        words[start + field / Long.BYTES] |= bits(field, value);
    }

    /** A value in its field's place within a word. Both architectures are little-endian. */
    private static long bits(int field, int value) {
        return Integer.toUnsignedLong(value) << (Byte.SIZE * (field % Long.BYTES));
    }

    private static int offset(String field) {
        return (int) Abi.offset(IO_URING_SQE, field);
    }
}

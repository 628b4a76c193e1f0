package dev.ringpoll.uring;

import static dev.ringpoll.uring.UringAbi.IORING_OP_NOP;
import static dev.ringpoll.uring.UringAbi.IO_URING_SQE;

import dev.ringpoll.linux.Abi;
import dev.ringpoll.linux.Memory;
import java.lang.foreign.ValueLayout;

/** Writes a submission entry, given its address. */
final class Sqe {
    static final long BYTES = IO_URING_SQE.byteSize();

    private static final long OPCODE = Abi.offset(IO_URING_SQE, "opcode");
    private static final long FLAGS = Abi.offset(IO_URING_SQE, "flags");
    private static final long IOPRIO = Abi.offset(IO_URING_SQE, "ioprio");
    private static final long DESCRIPTOR = Abi.offset(IO_URING_SQE, "fd");
    private static final long OFFSET = Abi.offset(IO_URING_SQE, "off");
    private static final long ADDRESS = Abi.offset(IO_URING_SQE, "addr");
    private static final long LENGTH = Abi.offset(IO_URING_SQE, "len");
    private static final long OPERATION_FLAGS = Abi.offset(IO_URING_SQE, "msg_flags");
    private static final long USER_DATA = Abi.offset(IO_URING_SQE, "user_data");
    private static final long BUFFER_INDEX = Abi.offset(IO_URING_SQE, "buf_index");
    private static final long OPTLEN = Abi.offset(IO_URING_SQE, "file_index");

    private Sqe() {}

    /**
     * Starts an entry, with every other field zero. The last 16 bytes are never written, so they stay zero.
     */
    static void fill(long sqe, int opcode, int fd, long address, int length) {
        fill(sqe, opcode, 0, fd, address, length, 0);
    }

    /** The same with both kinds of flags. Neighbouring fields share a store, as both architectures are little-endian. */
    static void fill(long sqe, int opcode, int flags, int fd, long address, int length, int operationFlags) {
        Memory.putLong(
                sqe + OPCODE, opcode | ((long) flags << (Byte.SIZE * FLAGS)) | ((long) fd << (Byte.SIZE * DESCRIPTOR)));
        Memory.putLong(sqe + OFFSET, 0);
        Memory.putLong(sqe + ADDRESS, address);
        Memory.putLong(sqe + LENGTH, Integer.toUnsignedLong(length) | (long) operationFlags << Integer.SIZE);
        Memory.putLong(sqe + BUFFER_INDEX, 0);
    }

    static void fillNoOp(long sqe) {
        fill(sqe, IORING_OP_NOP, -1, 0, 0);
    }

    static void addFlags(long sqe, int flags) {
        byte before = Memory.ALL.get(ValueLayout.JAVA_BYTE, sqe + FLAGS);
        Memory.ALL.set(ValueLayout.JAVA_BYTE, sqe + FLAGS, (byte) (before | flags));
    }

    /** The flags of a receive or an accept that are io_uring's own, which live in {@code ioprio}. */
    static void setModifiers(long sqe, int flags) {
        Memory.putShort(sqe + IOPRIO, flags);
    }

    /** The flags that the system call would take, or a poll's events. */
    static void setOperationFlags(long sqe, int flags) {
        Memory.putInt(sqe + OPERATION_FLAGS, flags);
    }

    /** The group that the kernel picks from, or the slot of a registered buffer. */
    static void setBufferIndex(long sqe, int index) {
        Memory.putShort(sqe + BUFFER_INDEX, index);
    }

    static void setOffset(long sqe, long offset) {
        Memory.putLong(sqe + OFFSET, offset);
    }

    /** Ends a multishot receive after this many bytes in all (Linux 6.17). */
    static void setByteLimit(long sqe, int bytes) {
        Memory.putInt(sqe + OPTLEN, bytes);
    }

    static long userData(long sqe) {
        return Memory.getLong(sqe + USER_DATA);
    }

    static void setUserData(long sqe, long userData) {
        Memory.putLong(sqe + USER_DATA, userData);
    }
}

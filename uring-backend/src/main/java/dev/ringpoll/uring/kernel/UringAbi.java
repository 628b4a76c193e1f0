package dev.ringpoll.uring.kernel;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.StructLayout;

/**
 * io_uring's constants and layouts, under the kernel's names. The build compares every field with the system's headers.
 * A member of a union goes by the name that it has in Linux 6.1.
 */
public final class UringAbi {
    public static final int SYS_io_uring_setup = 425;
    public static final int SYS_io_uring_enter = 426;
    public static final int SYS_io_uring_register = 427;

    public static final int IORING_SETUP_SQPOLL = 1 << 1;
    public static final int IORING_SETUP_CQSIZE = 1 << 3;
    public static final int IORING_SETUP_R_DISABLED = 1 << 6;
    public static final int IORING_SETUP_SUBMIT_ALL = 1 << 7;
    public static final int IORING_SETUP_COOP_TASKRUN = 1 << 8;
    public static final int IORING_SETUP_TASKRUN_FLAG = 1 << 9;
    public static final int IORING_SETUP_SINGLE_ISSUER = 1 << 12;
    public static final int IORING_SETUP_DEFER_TASKRUN = 1 << 13;
    public static final int IORING_OFF_SQ_RING = 0;
    public static final int IORING_OFF_SQES = 0x10000000;

    public static final int IORING_SQ_NEED_WAKEUP = 1;
    public static final int IORING_SQ_CQ_OVERFLOW = 1 << 1;
    public static final int IORING_SQ_TASKRUN = 1 << 2;
    public static final int IORING_ENTER_GETEVENTS = 1;
    public static final int IORING_ENTER_SQ_WAKEUP = 1 << 1;
    public static final int IORING_ENTER_SQ_WAIT = 1 << 2;
    public static final int IORING_ENTER_EXT_ARG = 1 << 3;
    public static final int IORING_FEAT_SINGLE_MMAP = 1;
    public static final int IORING_FEAT_NODROP = 1 << 1;
    public static final int IORING_FEAT_FAST_POLL = 1 << 5;
    public static final int IORING_FEAT_EXT_ARG = 1 << 8;

    /** This and the next are newer than the oldest supported headers (Linux 6.15). */
    public static final int IORING_ENTER_NO_IOWAIT = 1 << 7;

    public static final int IORING_FEAT_NO_IOWAIT = 1 << 17;

    public static final int IORING_OP_NOP = 0;
    public static final int IORING_OP_WRITEV = 2;
    public static final int IORING_OP_FSYNC = 3;
    public static final int IORING_OP_READ_FIXED = 4;
    public static final int IORING_OP_WRITE_FIXED = 5;
    public static final int IORING_OP_POLL_ADD = 6;
    public static final int IORING_OP_ACCEPT = 13;
    public static final int IORING_OP_ASYNC_CANCEL = 14;
    public static final int IORING_OP_FILES_UPDATE = 20;
    public static final int IORING_OP_READ = 22;
    public static final int IORING_OP_WRITE = 23;
    public static final int IORING_OP_SEND = 26;
    public static final int IORING_OP_RECV = 27;
    public static final int IORING_OP_SEND_ZC = 47;

    public static final int IOSQE_FIXED_FILE = 1;
    public static final int IOSQE_ASYNC = 1 << 4;
    public static final int IOSQE_BUFFER_SELECT = 1 << 5;
    public static final int IOSQE_CQE_SKIP_SUCCESS = 1 << 6;
    public static final int IORING_POLL_ADD_MULTI = 1;
    public static final int IORING_ACCEPT_MULTISHOT = 1;
    public static final int IORING_RECVSEND_POLL_FIRST = 1;
    public static final int IORING_RECV_MULTISHOT = 1 << 1;
    public static final int IORING_RECVSEND_FIXED_BUF = 1 << 2;
    public static final int IORING_CQE_F_BUFFER = 1;
    public static final int IORING_CQE_F_MORE = 1 << 1;
    public static final int IORING_CQE_F_SOCK_NONEMPTY = 1 << 2;
    public static final int IORING_CQE_F_NOTIF = 1 << 3;
    public static final int IORING_CQE_BUFFER_SHIFT = 16;

    public static final int IORING_REGISTER_BUFFERS = 0;
    public static final int IORING_UNREGISTER_BUFFERS = 1;
    public static final int IORING_REGISTER_FILES = 2;
    public static final int IORING_REGISTER_FILES_UPDATE = 6;
    public static final int IORING_REGISTER_PROBE = 8;
    public static final int IORING_REGISTER_ENABLE_RINGS = 12;
    public static final int IORING_REGISTER_BUFFERS_UPDATE = 16;
    public static final int IORING_REGISTER_PBUF_RING = 22;
    public static final int IORING_UNREGISTER_PBUF_RING = 23;
    public static final int IO_URING_OP_SUPPORTED = 1;

    public static final int EFD_SEMAPHORE = 1;

    public static final StructLayout IO_SQRING_OFFSETS = structLayout(
                    JAVA_INT.withName("head"),
                    JAVA_INT.withName("tail"),
                    JAVA_INT.withName("ring_mask"),
                    JAVA_INT.withName("ring_entries"),
                    JAVA_INT.withName("flags"),
                    JAVA_INT.withName("dropped"),
                    JAVA_INT.withName("array"),
                    paddingLayout(12))
            .withName("io_sqring_offsets");

    public static final StructLayout IO_CQRING_OFFSETS = structLayout(
                    JAVA_INT.withName("head"),
                    JAVA_INT.withName("tail"),
                    JAVA_INT.withName("ring_mask"),
                    JAVA_INT.withName("ring_entries"),
                    JAVA_INT.withName("overflow"),
                    JAVA_INT.withName("cqes"),
                    JAVA_INT.withName("flags"),
                    paddingLayout(12))
            .withName("io_cqring_offsets");

    public static final StructLayout IO_URING_PARAMS = structLayout(
                    JAVA_INT.withName("sq_entries"),
                    JAVA_INT.withName("cq_entries"),
                    JAVA_INT.withName("flags"),
                    JAVA_INT.withName("sq_thread_cpu"),
                    JAVA_INT.withName("sq_thread_idle"),
                    JAVA_INT.withName("features"),
                    paddingLayout(16),
                    IO_SQRING_OFFSETS.withName("sq_off"),
                    IO_CQRING_OFFSETS.withName("cq_off"))
            .withName("io_uring_params");

    public static final StructLayout IO_URING_SQE = structLayout(
                    JAVA_BYTE.withName("opcode"),
                    JAVA_BYTE.withName("flags"),
                    JAVA_SHORT.withName("ioprio"),
                    JAVA_INT.withName("fd"),
                    JAVA_LONG.withName("off"),
                    JAVA_LONG.withName("addr"),
                    JAVA_INT.withName("len"),
                    JAVA_INT.withName("msg_flags"),
                    JAVA_LONG.withName("user_data"),
                    JAVA_SHORT.withName("buf_index"),
                    JAVA_SHORT.withName("personality"),
                    JAVA_INT.withName("file_index"),
                    paddingLayout(16))
            .withName("io_uring_sqe");

    public static final StructLayout IO_URING_CQE = structLayout(
                    JAVA_LONG.withName("user_data"), JAVA_INT.withName("res"), JAVA_INT.withName("flags"))
            .withName("io_uring_cqe");

    public static final StructLayout IO_URING_GETEVENTS_ARG = structLayout(
                    JAVA_LONG.withName("sigmask"),
                    JAVA_INT.withName("sigmask_sz"),
                    paddingLayout(4),
                    JAVA_LONG.withName("ts"))
            .withName("io_uring_getevents_arg");

    public static final StructLayout IO_URING_BUF = structLayout(
                    JAVA_LONG.withName("addr"),
                    JAVA_INT.withName("len"),
                    JAVA_SHORT.withName("bid"),
                    JAVA_SHORT.withName("resv"))
            .withName("io_uring_buf");

    public static final StructLayout IO_URING_BUF_REG = structLayout(
                    JAVA_LONG.withName("ring_addr"),
                    JAVA_INT.withName("ring_entries"),
                    JAVA_SHORT.withName("bgid"),
                    paddingLayout(26))
            .withName("io_uring_buf_reg");

    public static final StructLayout IO_URING_FILES_UPDATE = structLayout(
                    JAVA_INT.withName("offset"), paddingLayout(4), JAVA_LONG.withName("fds"))
            .withName("io_uring_files_update");

    public static final StructLayout IO_URING_RSRC_UPDATE2 = structLayout(
                    JAVA_INT.withName("offset"),
                    paddingLayout(4),
                    JAVA_LONG.withName("data"),
                    JAVA_LONG.withName("tags"),
                    JAVA_INT.withName("nr"),
                    paddingLayout(4))
            .withName("io_uring_rsrc_update2");

    public static final StructLayout IO_URING_PROBE = structLayout(
                    JAVA_BYTE.withName("last_op"), JAVA_BYTE.withName("ops_len"), paddingLayout(14))
            .withName("io_uring_probe");

    public static final StructLayout IO_URING_PROBE_OP = structLayout(
                    JAVA_BYTE.withName("op"), paddingLayout(1), JAVA_SHORT.withName("flags"), paddingLayout(4))
            .withName("io_uring_probe_op");

    private UringAbi() {}
}

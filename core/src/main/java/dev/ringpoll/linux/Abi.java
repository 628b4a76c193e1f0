package dev.ringpoll.linux;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;

/**
 * Linux's system call numbers, constants and layouts on x86-64 and aarch64, under the kernel's names. The build
 * compares every public field with the system's headers.
 */
public final class Abi {
    private static final boolean X86_64 = "amd64".equals(System.getProperty("os.arch"));

    public static final int SYS_read = X86_64 ? 0 : 63;
    public static final int SYS_write = X86_64 ? 1 : 64;
    public static final int SYS_writev = X86_64 ? 20 : 66;
    public static final int SYS_preadv2 = X86_64 ? 327 : 286;
    public static final int SYS_pwritev = X86_64 ? 296 : 70;
    public static final int SYS_lseek = X86_64 ? 8 : 62;
    public static final int SYS_unlinkat = X86_64 ? 263 : 35;
    public static final int SYS_fstatfs = X86_64 ? 138 : 44;
    public static final int SYS_ppoll = X86_64 ? 271 : 73;
    public static final int SYS_madvise = X86_64 ? 28 : 233;
    public static final int SYS_close = X86_64 ? 3 : 57;
    public static final int SYS_openat = X86_64 ? 257 : 56;
    public static final int SYS_pread64 = X86_64 ? 17 : 67;
    public static final int SYS_pwrite64 = X86_64 ? 18 : 68;
    public static final int SYS_wait4 = X86_64 ? 61 : 260;
    public static final int SYS_fsync = X86_64 ? 74 : 82;
    public static final int SYS_statx = X86_64 ? 332 : 291;
    public static final int SYS_fcntl = X86_64 ? 72 : 25;
    public static final int SYS_ioctl = X86_64 ? 16 : 29;
    public static final int SYS_pipe2 = X86_64 ? 293 : 59;
    public static final int SYS_mmap = X86_64 ? 9 : 222;
    public static final int SYS_munmap = X86_64 ? 11 : 215;
    public static final int SYS_socket = X86_64 ? 41 : 198;
    public static final int SYS_bind = X86_64 ? 49 : 200;
    public static final int SYS_listen = X86_64 ? 50 : 201;
    public static final int SYS_accept4 = X86_64 ? 288 : 242;
    public static final int SYS_connect = X86_64 ? 42 : 203;
    public static final int SYS_getsockname = X86_64 ? 51 : 204;
    public static final int SYS_getpeername = X86_64 ? 52 : 205;
    public static final int SYS_sendto = X86_64 ? 44 : 206;
    public static final int SYS_recvfrom = X86_64 ? 45 : 207;
    public static final int SYS_setsockopt = X86_64 ? 54 : 208;
    public static final int SYS_getsockopt = X86_64 ? 55 : 209;
    public static final int SYS_shutdown = X86_64 ? 48 : 210;
    public static final int SYS_eventfd2 = X86_64 ? 290 : 19;
    public static final int SYS_epoll_create1 = X86_64 ? 291 : 20;
    public static final int SYS_epoll_ctl = X86_64 ? 233 : 21;
    public static final int SYS_epoll_pwait = X86_64 ? 281 : 22;
    public static final int SYS_kill = X86_64 ? 62 : 129;
    public static final int SYS_prlimit64 = X86_64 ? 302 : 261;
    public static final int SYS_gettid = X86_64 ? 186 : 178;
    public static final int SYS_prctl = X86_64 ? 157 : 167;
    public static final int SYS_seccomp = X86_64 ? 317 : 277;
    public static final int SYS_sched_setaffinity = X86_64 ? 203 : 122;
    public static final int SYS_sched_getaffinity = X86_64 ? 204 : 123;
    public static final int SYS_clock_gettime = X86_64 ? 228 : 113;
    public static final int SYS_epoll_pwait2 = 441;

    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int ENXIO = 6;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int EEXIST = 17;
    public static final int EINVAL = 22;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int ENOTTY = 25;
    public static final int ESPIPE = 29;
    public static final int EPIPE = 32;
    public static final int ENOSYS = 38;
    public static final int ETIME = 62;
    public static final int EPROTO = 71;
    public static final int EOPNOTSUPP = 95;
    public static final int EAFNOSUPPORT = 97;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int ENETUNREACH = 101;
    public static final int ECONNABORTED = 103;
    public static final int ECONNRESET = 104;
    public static final int ENOBUFS = 105;
    public static final int EISCONN = 106;
    public static final int ENOTCONN = 107;
    public static final int ETIMEDOUT = 110;
    public static final int ECONNREFUSED = 111;
    public static final int EHOSTUNREACH = 113;
    public static final int EALREADY = 114;
    public static final int EINPROGRESS = 115;
    public static final int ECANCELED = 125;

    public static final int O_RDONLY = 0;
    public static final int O_WRONLY = 1;
    public static final int O_RDWR = 2;
    public static final int O_CREAT = 0x40;
    public static final int O_EXCL = 0x80;
    public static final int O_TRUNC = 0x200;
    public static final int O_APPEND = 0x400;
    public static final int O_NONBLOCK = 0x800;
    public static final int O_DSYNC = 0x1000;
    public static final int O_SYNC = 0x101000;
    public static final int O_CLOEXEC = 0x80000;
    public static final int O_DIRECT = X86_64 ? 0x4000 : 0x10000;
    public static final int O_NOFOLLOW = X86_64 ? 0x20000 : 0x8000;
    public static final int AT_FDCWD = -100;
    public static final int AT_EMPTY_PATH = 0x1000;
    public static final int F_SETFL = 4;
    public static final int FIONREAD = 0x541B;
    public static final int TIOCOUTQ = 0x5411;
    public static final int STATX_TYPE = 1;
    public static final int STATX_SIZE = 0x200;
    public static final int SEEK_CUR = 1;
    public static final int SEEK_END = 2;
    public static final int UIO_MAXIOV = 1024;
    public static final int S_IFMT = 0xF000;
    public static final int S_IFIFO = 0x1000;
    public static final int S_IFBLK = 0x6000;
    public static final int S_IFREG = 0x8000;

    public static final int PROT_READ = 1;
    public static final int PROT_WRITE = 2;
    public static final int MAP_SHARED = 1;
    public static final int MAP_PRIVATE = 2;
    public static final int MAP_ANONYMOUS = 0x20;
    public static final int MAP_POPULATE = 0x8000;
    public static final int MADV_DONTNEED = 4;
    public static final int MADV_HUGEPAGE = 14;
    public static final int MADV_POPULATE_READ = 22;
    public static final int RLIMIT_NOFILE = 7;
    public static final int RLIMIT_MEMLOCK = 8;
    public static final int PR_SET_TIMERSLACK = 29;

    public static final int AF_UNSPEC = 0;
    public static final int AF_UNIX = 1;
    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;
    public static final int SOCK_STREAM = 1;
    public static final int SOCK_DGRAM = 2;
    public static final int SOCK_NONBLOCK = 0x800;
    public static final int SOCK_CLOEXEC = 0x80000;
    public static final int SHUT_RD = 0;
    public static final int SHUT_WR = 1;
    public static final int SHUT_RDWR = 2;
    public static final int RWF_NOWAIT = 8;
    public static final int MSG_PEEK = 2;
    public static final int MSG_DONTWAIT = 0x40;
    public static final int MSG_WAITALL = 0x100;
    public static final int MSG_NOSIGNAL = 0x4000;
    public static final int SOL_SOCKET = 1;
    public static final int SO_REUSEADDR = 2;
    public static final int SO_ERROR = 4;
    public static final int SO_BROADCAST = 6;
    public static final int SO_SNDBUF = 7;
    public static final int SO_RCVBUF = 8;
    public static final int SO_KEEPALIVE = 9;
    public static final int SO_LINGER = 13;
    public static final int SO_REUSEPORT = 15;
    public static final int SO_PEERNAME = 28;
    public static final int SO_PROTOCOL = 38;
    public static final int SO_MEMINFO = 55;
    public static final int SK_MEMINFO_WMEM_ALLOC = 2;
    public static final int SK_MEMINFO_SNDBUF = 3;
    public static final int SK_MEMINFO_WMEM_QUEUED = 5;
    public static final int IPPROTO_IP = 0;
    public static final int IPPROTO_TCP = 6;
    public static final int IPPROTO_UDP = 17;
    public static final int IPPROTO_IPV6 = 41;
    public static final int IP_TOS = 1;
    public static final int IPV6_V6ONLY = 26;
    public static final int IPV6_TCLASS = 67;
    public static final int TCP_NODELAY = 1;
    public static final int TCP_KEEPIDLE = 4;
    public static final int TCP_KEEPINTVL = 5;
    public static final int TCP_KEEPCNT = 6;
    public static final int TCP_LINGER2 = 8;
    public static final int TCP_INFO = 11;
    public static final int TCP_QUICKACK = 12;
    public static final int TCP_NOTSENT_LOWAT = 25;
    public static final int TCP_FIN_WAIT1 = 4;
    public static final int TCP_CLOSE = 7;
    public static final int TCP_LAST_ACK = 9;
    public static final int TCP_CLOSING = 11;

    public static final int POLLIN = 1;
    public static final int POLLOUT = 4;
    public static final int POLLHUP = 0x10;
    public static final int POLLRDHUP = 0x2000;

    public static final int EPOLL_CTL_ADD = 1;
    public static final int EPOLL_CTL_DEL = 2;
    public static final int EPOLL_CTL_MOD = 3;
    public static final int EPOLLIN = 1;
    public static final int EPOLLPRI = 2;
    public static final int EPOLLOUT = 4;
    public static final int EPOLLERR = 8;
    public static final int EPOLLHUP = 0x10;
    public static final int EPOLLRDHUP = 0x2000;
    public static final int EPOLLET = 0x80000000;

    /** Packed on x86-64 alone. */
    public static final StructLayout EPOLL_EVENT = (X86_64
                    ? structLayout(JAVA_INT.withName("events"), JAVA_LONG_UNALIGNED.withName("data"))
                    : structLayout(JAVA_INT.withName("events"), paddingLayout(4), JAVA_LONG.withName("data")))
            .withName("epoll_event");

    public static final StructLayout TIMESPEC = structLayout(
                    JAVA_LONG.withName("tv_sec"), JAVA_LONG.withName("tv_nsec"))
            .withName("timespec");

    public static final StructLayout RLIMIT = structLayout(
                    JAVA_LONG.withName("rlim_cur"), JAVA_LONG.withName("rlim_max"))
            .withName("rlimit");

    public static final StructLayout STATX = structLayout(
                    paddingLayout(28),
                    JAVA_SHORT.withName("stx_mode"),
                    paddingLayout(10),
                    JAVA_LONG.withName("stx_size"),
                    paddingLayout(208))
            .withName("statx");

    public static final StructLayout STATFS = structLayout(
                    paddingLayout(16), JAVA_LONG.withName("f_blocks"), paddingLayout(96))
            .withName("statfs");

    public static final StructLayout IOVEC = structLayout(JAVA_LONG.withName("iov_base"), JAVA_LONG.withName("iov_len"))
            .withName("iovec");

    public static final StructLayout POLLFD = structLayout(
                    JAVA_INT.withName("fd"), JAVA_SHORT.withName("events"), JAVA_SHORT.withName("revents"))
            .withName("pollfd");

    public static final StructLayout SOCKADDR_IN = structLayout(
                    JAVA_SHORT.withName("sin_family"),
                    JAVA_SHORT.withName("sin_port"),
                    sequenceLayout(4, JAVA_BYTE).withName("sin_addr"),
                    paddingLayout(8))
            .withName("sockaddr_in");

    public static final StructLayout SOCKADDR_IN6 = structLayout(
                    JAVA_SHORT.withName("sin6_family"),
                    JAVA_SHORT.withName("sin6_port"),
                    paddingLayout(4),
                    sequenceLayout(16, JAVA_BYTE).withName("sin6_addr"),
                    JAVA_INT.withName("sin6_scope_id"))
            .withName("sockaddr_in6");

    public static final StructLayout SOCKADDR_UN = structLayout(
                    JAVA_SHORT.withName("sun_family"),
                    sequenceLayout(108, JAVA_BYTE).withName("sun_path"))
            .withName("sockaddr_un");

    private Abi() {}

    public static long offset(StructLayout layout, String field) {
        return layout.byteOffset(MemoryLayout.PathElement.groupElement(field));
    }
}

package dev.ringpoll.conformance.abi;

import java.util.Map;
import java.util.Set;

/** The system's C headers, as some tool reads them. */
interface Headers {
    String INCLUDES = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <fcntl.h>
            #include <netinet/in.h>
            #include <netinet/tcp.h>
            #include <poll.h>
            #include <stddef.h>
            #include <sys/epoll.h>
            #include <sys/eventfd.h>
            #include <sys/ioctl.h>
            #include <sys/mman.h>
            #include <sys/prctl.h>
            #include <sys/resource.h>
            #include <sys/socket.h>
            #include <sys/stat.h>
            #include <sys/syscall.h>
            #include <sys/uio.h>
            #include <sys/un.h>
            #include <sys/vfs.h>
            #include <time.h>
            #include <unistd.h>
            #include <linux/io_uring.h>
            #include <linux/sock_diag.h>
            """;

    /** The value of each fact. One that the headers lack is left out, or fails the call with the tool's message. */
    Map<Fact, Long> evaluate(Set<Fact> facts) throws Exception;
}

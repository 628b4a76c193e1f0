/* What the C echo servers share: a listener, on loopback unless RINGPOLL_HOST names another address, and a thread for each processor. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BACKLOG = 4096 };

static pthread_barrier_t all_ready;

static _Noreturn void die(const char *what) {
    fprintf(stderr, "%s: %s\n", what, strerror(errno));
    _exit(1);
}

static long must(long result, const char *what) {
    if (result < 0) die(what);
    return result;
}

static void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count, bytes);
    if (!memory) die("calloc");
    return memory;
}

/* Returns how much the socket took, or -1 if the connection is broken. */
static inline ssize_t send_some(int fd, const char *bytes, size_t length) {
    ssize_t sent = syscall(SYS_sendto, fd, bytes, length, MSG_NOSIGNAL, NULL, 0);
    return sent < 0 && errno == EAGAIN ? 0 : sent;
}

/* The bytes that a short send left over, or NULL. The connection is not read until they have been sent. */
struct backlog {
    char *bytes;
    size_t sent, length;
};

/* Sends, and keeps what the socket does not take. This and the next return false if the connection is broken. */
static inline bool send_or_keep(int fd, const char *bytes, size_t length, struct backlog *backlog) {
    ssize_t sent = send_some(fd, bytes, length);
    if (sent < 0 || (size_t)sent == length) return sent >= 0;
    *backlog = (struct backlog){memcpy(allocate(1, length - sent), bytes + sent, length - sent), 0, length - sent};
    return true;
}

static inline bool send_backlog(int fd, struct backlog *backlog) {
    ssize_t sent = send_some(fd, backlog->bytes + backlog->sent, backlog->length - backlog->sent);
    if (sent >= 0 && (backlog->sent += sent) == backlog->length) {
        free(backlog->bytes);
        backlog->bytes = NULL;
    }
    return sent >= 0;
}

/* Each thread calls this once it can serve. */
static void report_ready(void) {
    pthread_barrier_wait(&all_ready);
}

/* The first call picks the port and the others share it. Accepted sockets inherit TCP_NODELAY. */
static int listen_on(struct sockaddr_in *address) {
    int on = 1;
    socklen_t length = sizeof *address;
    int listener = must(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), "socket");
    must(setsockopt(listener, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on), "SO_REUSEPORT");
    must(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "TCP_NODELAY");
    must(bind(listener, (struct sockaddr *)address, length), "bind");
    must(listen(listener, BACKLOG), "listen");
    must(getsockname(listener, (struct sockaddr *)address, &length), "getsockname");
    return listener;
}

static int number_at(int argc, char **argv, int index) {
    errno = EINVAL;
    if (index >= argc) die("too few arguments");
    return atoi(argv[index]);
}

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value ? value : otherwise;
}

/* Gives each thread its listener as the argument. Returns when the input ends, as it does when the parent dies. */
static int run(int processors, void *(*serve)(void *)) {
    const char *host = variable("RINGPOLL_HOST", "127.0.0.1");
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(variable("RINGPOLL_PORT", "0")))};
    errno = EINVAL;
    if (inet_pton(AF_INET, host, &address.sin_addr) != 1) die(host);
    pthread_barrier_init(&all_ready, NULL, processors + 1);
    for (int i = 0; i < processors; i++) {
        pthread_t thread;
        errno = pthread_create(&thread, NULL, serve, (void *)(intptr_t)listen_on(&address));
        if (errno) die("pthread_create");
    }
    report_ready();
    printf("listening on %s:%d\n", host, ntohs(address.sin_port));
    fflush(stdout);
    while (getchar() != EOF) {}
    return 0;
}

package dev.ringpoll.conformance;

/** The stream sockets. */
enum Transport {
    IPV4,
    IPV6,
    UNIX
}

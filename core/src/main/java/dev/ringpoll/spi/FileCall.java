package dev.ringpoll.spi;

/** What can be done to a regular file. */
public enum FileCall {
    READ,
    WRITE,
    SYNC
}

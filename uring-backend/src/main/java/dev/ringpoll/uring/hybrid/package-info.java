/** The {@code hybrid} backend: epoll waits, and a ring makes the sends of a pass together. */
@NullMarked
package dev.ringpoll.uring.hybrid;

import org.jspecify.annotations.NullMarked;

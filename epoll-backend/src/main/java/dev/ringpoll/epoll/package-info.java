/** The {@code epoll} backend. */
@NullMarked
package dev.ringpoll.epoll;

import org.jspecify.annotations.NullMarked;

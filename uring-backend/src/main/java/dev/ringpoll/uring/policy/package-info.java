/** How the {@code uring} backend reads and writes a socket: its buffer policies, their pools, and its write paths. */
@NullMarked
package dev.ringpoll.uring.policy;

import org.jspecify.annotations.NullMarked;

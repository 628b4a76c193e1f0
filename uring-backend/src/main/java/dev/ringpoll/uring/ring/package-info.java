/** The {@code uring} backend's operations, which wait in a ring, from their start to their end. */
@NullMarked
package dev.ringpoll.uring.ring;

import org.jspecify.annotations.NullMarked;

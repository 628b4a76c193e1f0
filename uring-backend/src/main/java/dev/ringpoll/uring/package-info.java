/** The {@code uring} backend. */
@NullMarked
package dev.ringpoll.uring;

import org.jspecify.annotations.NullMarked;

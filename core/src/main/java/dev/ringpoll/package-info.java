/** Blocking I/O on virtual threads: start an {@link dev.ringpoll.IoRuntime}, and use the {@link dev.ringpoll.FD}s it opens. */
@NullMarked
package dev.ringpoll;

import org.jspecify.annotations.NullMarked;

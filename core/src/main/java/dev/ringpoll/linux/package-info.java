/** Bindings to Linux. Nothing here knows about the scheduler or a backend. */
@NullMarked
package dev.ringpoll.linux;

import org.jspecify.annotations.NullMarked;

/** Runs virtual threads, timers and pollers. In Go's terms a virtual thread is a G, a carrier an M and a processor a P. */
@NullMarked
package dev.ringpoll.scheduler;

import org.jspecify.annotations.NullMarked;

/** What a thread does to wait, and to keep its stack in order. */
@NullMarked
package dev.ringpoll.thread;

import org.jspecify.annotations.NullMarked;

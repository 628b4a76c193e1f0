/** io_uring as the kernel has it: its constants, its shared queues, and its refusals. */
@NullMarked
package dev.ringpoll.uring.kernel;

import org.jspecify.annotations.NullMarked;

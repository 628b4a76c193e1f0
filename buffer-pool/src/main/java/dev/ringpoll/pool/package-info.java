/** Off-heap buffers in slabs, with a cache for each processor and leases that throw once they are closed. */
@NullMarked
package dev.ringpoll.pool;

import org.jspecify.annotations.NullMarked;

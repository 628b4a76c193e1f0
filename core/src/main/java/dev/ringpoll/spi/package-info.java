/** What a backend implements, and what core gives it to work with. Programs that only do I/O need none of this. */
@NullMarked
package dev.ringpoll.spi;

import org.jspecify.annotations.NullMarked;

/** Other people's blocking libraries, unchanged, on a contestant's {@code java.net} sockets. */
@NullMarked
package dev.ringpoll.experiments.applications;

import org.jspecify.annotations.NullMarked;

/** The load generator. It uses system calls directly, and nothing of the runtime it measures. */
@NullMarked
package dev.ringpoll.experiments.load;

import org.jspecify.annotations.NullMarked;

/** Starts the agent, and reports what it does. */
@NullMarked
package dev.ringpoll.agent;

import org.jspecify.annotations.NullMarked;

/**
 * The scheduler's decisions, apart from its threads. Nothing here reads a clock or makes a system call, so a simulation
 * can drive it.
 */
@NullMarked
package dev.ringpoll.policy;

import org.jspecify.annotations.NullMarked;

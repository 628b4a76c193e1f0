/** The commands. */
@NullMarked
package dev.ringpoll.experiments.cli;

import org.jspecify.annotations.NullMarked;

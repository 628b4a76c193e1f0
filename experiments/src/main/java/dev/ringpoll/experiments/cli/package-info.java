/** The commands that serve and measure. */
@NullMarked
package dev.ringpoll.experiments.cli;

import org.jspecify.annotations.NullMarked;

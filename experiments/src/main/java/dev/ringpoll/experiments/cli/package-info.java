/** Parts that the commands share. */
@NullMarked
package dev.ringpoll.experiments.cli;

import org.jspecify.annotations.NullMarked;

/** Programs without I/O, which show what a scheduler alone costs. */
@NullMarked
package dev.ringpoll.experiments.programs;

import org.jspecify.annotations.NullMarked;

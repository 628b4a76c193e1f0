/** The command line's entry point. */
@NullMarked
package dev.ringpoll.experiments;

import org.jspecify.annotations.NullMarked;

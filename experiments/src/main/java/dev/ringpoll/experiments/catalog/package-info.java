/** The experiments. */
@NullMarked
package dev.ringpoll.experiments.catalog;

import org.jspecify.annotations.NullMarked;

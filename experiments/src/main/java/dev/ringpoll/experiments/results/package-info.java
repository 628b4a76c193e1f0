/** The result folder: what a run writes and a report reads. */
@NullMarked
package dev.ringpoll.experiments.results;

import org.jspecify.annotations.NullMarked;

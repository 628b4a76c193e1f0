/** Intervals and verdicts, computed from a result folder. */
@NullMarked
package dev.ringpoll.experiments.analysis;

import org.jspecify.annotations.NullMarked;

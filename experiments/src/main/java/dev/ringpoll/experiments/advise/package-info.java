/** Applies the sizing rule, and the runs behind it, to a workload that someone describes. */
@NullMarked
package dev.ringpoll.experiments.advise;

import org.jspecify.annotations.NullMarked;

/** Measures one trial in fresh, pinned processes. */
@NullMarked
package dev.ringpoll.experiments.trial;

import org.jspecify.annotations.NullMarked;

/** Samples a server's stacks with {@code perf}, and splits its CPU time by what the code was for. */
@NullMarked
package dev.ringpoll.experiments.profile;

import org.jspecify.annotations.NullMarked;

/** Runs a plan: starts the contestants, measures them in turns, and stores each run. */
@NullMarked
package dev.ringpoll.experiments.measure;

import org.jspecify.annotations.NullMarked;

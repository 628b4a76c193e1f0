/**
 * Runs the servers on another host. The whole bench runs there, with its processes and clocks, and calls back for the load.
 */
@NullMarked
package dev.ringpoll.experiments.remote;

import org.jspecify.annotations.NullMarked;

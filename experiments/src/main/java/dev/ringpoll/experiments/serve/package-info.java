/** The servers under test: the same handlers over each contestant's sockets. */
@NullMarked
package dev.ringpoll.experiments.serve;

import org.jspecify.annotations.NullMarked;

/** Everything that is measured, behind one interface: echo servers, waiting connections, file reads, libraries and JMH. */
@NullMarked
package dev.ringpoll.experiments.subjects;

import org.jspecify.annotations.NullMarked;

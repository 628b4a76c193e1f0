/** JMH benchmarks: what each step of a request costs. */
@NullMarked
package dev.ringpoll.experiments.micro;

import org.jspecify.annotations.NullMarked;

/** Turns declarations into trials, in an order that favours no contestant. */
@NullMarked
package dev.ringpoll.experiments.run;

import org.jspecify.annotations.NullMarked;

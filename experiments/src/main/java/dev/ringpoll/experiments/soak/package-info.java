/** The {@code soak} command: long churn that must end with the resources it began with. */
@NullMarked
package dev.ringpoll.experiments.soak;

import org.jspecify.annotations.NullMarked;

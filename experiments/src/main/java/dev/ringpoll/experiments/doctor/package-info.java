/** Says what this machine allows, and how to mend what it does not. */
@NullMarked
package dev.ringpoll.experiments.doctor;

import org.jspecify.annotations.NullMarked;

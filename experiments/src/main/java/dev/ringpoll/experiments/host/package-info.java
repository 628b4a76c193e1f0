/** What the machine offers, and what it says about processes. */
@NullMarked
package dev.ringpoll.experiments.host;

import org.jspecify.annotations.NullMarked;

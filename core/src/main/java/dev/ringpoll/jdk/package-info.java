/** What ringpoll needs from the JDK beyond its public API. */
@NullMarked
package dev.ringpoll.jdk;

import org.jspecify.annotations.NullMarked;

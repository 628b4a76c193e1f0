/** {@code java.net} sockets that a runtime serves. */
@NullMarked
package dev.ringpoll.adapter;

import org.jspecify.annotations.NullMarked;

/** The contestants that are not ringpoll's or the JDK's: Netty, Go, libuv, tokio, Erlang, C and fio. */
@NullMarked
package dev.ringpoll.experiments.peers;

import org.jspecify.annotations.NullMarked;

/** The pollers and endpoints of the epoll backends, which the hybrid backend also uses. */
@NullMarked
package dev.ringpoll.epoll.poller;

import org.jspecify.annotations.NullMarked;

/** The {@code uring} backend's deferred ring, which is replaced to rescue or to resize it. */
@NullMarked
package dev.ringpoll.uring.deferred;

import org.jspecify.annotations.NullMarked;

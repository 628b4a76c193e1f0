/** Sets up the {@code uring} backend for its settings and for what the kernel can do. */
@NullMarked
package dev.ringpoll.uring.driver;

import org.jspecify.annotations.NullMarked;

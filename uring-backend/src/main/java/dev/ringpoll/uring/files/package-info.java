/** The {@code hybrid} backend's calls on regular files. */
@NullMarked
package dev.ringpoll.uring.files;

import org.jspecify.annotations.NullMarked;

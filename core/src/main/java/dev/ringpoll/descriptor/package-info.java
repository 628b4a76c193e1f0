/** What stands behind an FD: sockets, pipes and each kind of file. */
@NullMarked
package dev.ringpoll.descriptor;

import org.jspecify.annotations.NullMarked;

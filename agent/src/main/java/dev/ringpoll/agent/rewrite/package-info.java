/** Rewrites methods of the JDK so that they call hooks. */
@NullMarked
package dev.ringpoll.agent.rewrite;

import org.jspecify.annotations.NullMarked;

/** What the JDK's rewritten methods call, and where they call it. */
@NullMarked
package dev.ringpoll.agent.hooks;

import org.jspecify.annotations.NullMarked;

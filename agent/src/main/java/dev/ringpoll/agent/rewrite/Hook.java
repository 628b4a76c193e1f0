package dev.ringpoll.agent.rewrite;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A public method that the JDK's rewritten code calls through the {@link Bridge}. No two have the same name, and their
 * signatures name only types of {@code java.base}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Hook {}

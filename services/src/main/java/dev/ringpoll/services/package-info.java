/** The same few pages on each framework, written as its manual shows. */
@NullMarked
package dev.ringpoll.services;

import org.jspecify.annotations.NullMarked;

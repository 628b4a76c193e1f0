/** Random reads of a file, by each contestant. */
@NullMarked
package dev.ringpoll.experiments.files;

import org.jspecify.annotations.NullMarked;

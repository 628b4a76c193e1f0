/** Writes the views as terminal text, HTML and LaTeX. */
@NullMarked
package dev.ringpoll.experiments.render;

import org.jspecify.annotations.NullMarked;

/** Findings as tables, charts and phrases: the one model under the terminal, the HTML page and the paper. */
@NullMarked
package dev.ringpoll.experiments.view;

import org.jspecify.annotations.NullMarked;

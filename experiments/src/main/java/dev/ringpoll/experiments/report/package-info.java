/** Shows an analysis in the terminal and as one HTML page. */
@NullMarked
package dev.ringpoll.experiments.report;

import org.jspecify.annotations.NullMarked;

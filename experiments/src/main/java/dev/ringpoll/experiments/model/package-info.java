/** Settings, and the plan of an experiment. Nothing here measures, reads results or renders. */
@NullMarked
package dev.ringpoll.experiments.model;

import org.jspecify.annotations.NullMarked;

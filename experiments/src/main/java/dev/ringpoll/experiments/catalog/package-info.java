/** Experiments as declarations: plain data, stored with the results before anything is measured. */
@NullMarked
package dev.ringpoll.experiments.catalog;

import org.jspecify.annotations.NullMarked;

package dev.ringpoll.experiments.costmodel;

/**
 * What the model expects of one processor.
 *
 * @param cpuMicros server CPU a request
 * @param utilisation the share of the time in which it is busy; 1 if it is saturated
 */
public record Prediction(Variant variant, double cpuMicros, double utilisation) {}

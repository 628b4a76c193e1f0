package dev.ringpoll.experiments.model;

import java.util.List;

/** An engineering goal, which a format 1 folder states beside its claims. It is never a finding. */
public record Target(String text, List<Comparison> comparisons) {}

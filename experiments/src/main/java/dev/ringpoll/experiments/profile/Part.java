package dev.ringpoll.experiments.profile;

import dev.ringpoll.experiments.model.Metric;

/** What a sample of CPU time was spent on. Every sample belongs to exactly one part. */
public enum Part {
    KERNEL_NETWORK(Metric.KERNEL_NETWORK_US),
    KERNEL_ENTRY(Metric.KERNEL_ENTRY_US),
    KERNEL_POLLER(Metric.KERNEL_POLLER_US),
    KERNEL_SWITCH(Metric.KERNEL_SWITCH_US),
    DOWNCALL(Metric.DOWNCALL_US),
    SCHEDULER(Metric.SCHEDULER_US),
    COPY(Metric.COPY_US),
    OTHER_USER(Metric.OTHER_USER_US);

    private final Metric metric;

    Part(Metric metric) {
        this.metric = metric;
    }

    public Metric metric() {
        return metric;
    }

    boolean isKernel() {
        return compareTo(KERNEL_SWITCH) <= 0;
    }
}

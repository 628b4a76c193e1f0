package dev.ringpoll.agent;

import java.util.Map;

/** The attributes of {@code dev.ringpoll:type=Agent}. */
public interface AgentMXBean {
    String getBackend();

    String getBackendReason();

    int getProcessors();

    Map<String, Long> getCounters();
}

package dev.ringpoll.agent;

import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import java.util.Locale;
import java.util.Map;

/** What the agent has done so far. */
record Status(IoRuntime runtime, String reason) implements AgentMXBean {
    @Override
    public String getBackend() {
        return runtime.backendName();
    }

    @Override
    public String getBackendReason() {
        return reason;
    }

    @Override
    public int getProcessors() {
        return runtime.processors();
    }

    @Override
    public Map<String, Long> getCounters() {
        return runtime.stats().asMap();
    }

    String summary() {
        StringBuilder text = new StringBuilder(
                "ringpoll agent: backend " + getBackend() + " (" + reason + "), processors " + getProcessors() + "\n");
        if (runtime.stats().get(Counter.THREADS_RUN) == 0) {
            return text + "  This program ran no virtual threads, so the agent did nothing for it."
                    + " docs/agent.md says how to turn them on.\n";
        }
        getCounters().forEach((name, value) -> {
            if (value != 0) {
                text.append(String.format(Locale.ROOT, "  %-20s %,15d\n", name, value));
            }
        });
        return text.toString();
    }
}

package dev.ringpoll.agent;

import dev.ringpoll.agent.rewrite.Bridge;
import dev.ringpoll.agent.rewrite.Hook;
import dev.ringpoll.agent.rewrite.Patch;
import dev.ringpoll.agent.rewrite.Sites;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Registers the MXBean when something else first asks for the platform's MBean server. Making that server here would
 * slow every start, and set up logging before the program could choose its log manager.
 */
public final class Management {
    private final AgentMXBean bean;

    /** Guarded by the monitor that the patched method holds. */
    private boolean registered;

    Management(AgentMXBean bean) {
        this.bean = bean;
    }

    static Patch patch(Bridge bridge) {
        return Patch.of(
                        "java.lang.management.ManagementFactory",
                        "getPlatformMBeanServer",
                        "()Ljavax/management/MBeanServer;")
                .before(Sites.returns(), code -> bridge.call(code.dup(), "gotMBeanServer"));
    }

    /** @param server not typed, since a runtime image may lack {@code java.management} */
    @Hook
    public void gotMBeanServer(Object server) {
        if (!registered) {
            registered = true;
            Registration.add(bean, server);
        }
    }

    /** A class of its own, which only a JVM with {@code java.management} loads. */
    private static final class Registration {
        static void add(AgentMXBean bean, Object server) {
            try {
                ((MBeanServer) server).registerMBean(bean, new ObjectName("dev.ringpoll:type=Agent"));
            } catch (JMException e) {
                System.err.println("ringpoll agent: cannot register its MXBean: " + e);
            }
        }
    }
}

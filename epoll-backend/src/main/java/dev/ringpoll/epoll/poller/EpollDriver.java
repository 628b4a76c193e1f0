package dev.ringpoll.epoll.poller;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A runtime's epoll instances, and the poller through which each processor uses one. */
public final class EpollDriver implements Driver {
    private final List<EpollInstance> instances = new ArrayList<>();
    private final EpollPoller[] pollers;
    private final Processors processors;
    private final EpollOptions options;

    /** @param batchers one for each processor, if the options need that */
    public EpollDriver(Processors processors, EpollOptions options, List<? extends Batcher> batchers)
            throws BackendUnavailableException {
        this.processors = processors;
        this.options = options;
        this.pollers = new EpollPoller[processors.size()];
        boolean shared = !options.perProcessor() && processors.size() > 1;
        try {
            for (int i = 0; i < processors.size(); i++) {
                if (!shared || i == 0) {
                    instances.add(new EpollInstance(
                            options.groupWrites(),
                            options.batchReads() ? new ReadGroup(processors.get(i), batchers.get(i)) : null));
                }
                WriteGroup group = new WriteGroup(processors.get(i), options.batchWrites() ? batchers.get(i) : null);
                pollers[i] = shared
                        ? new SharedEpollPoller(instances.getLast(), processors.get(i), group)
                        : new EpollPoller(instances.getLast(), processors.get(i), group);
            }
        } catch (IOException e) {
            close();
            throw new BackendUnavailableException(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public Poller poller(int processor) {
        return pollers[processor];
    }

    @Override
    public Endpoint attach(Descriptor descriptor) throws IOException {
        int current = processors.currentIndex();
        EpollInstance instance = instanceOf(
                current >= 0 ? current : processors.forExternalThread().index());
        EpollEndpoint endpoint = options.skipEmptyRead() && descriptor.kind() == Descriptor.Kind.TCP
                ? new SkippingEndpoint(descriptor, this, instance)
                : new EpollEndpoint(descriptor, this, instance);
        if (!descriptor.isBorrowed()) {
            endpoint.register();
        }
        return endpoint;
    }

    boolean groupsWrites() {
        return options.groupWrites();
    }

    WriteGroup groupOf(int processor) {
        return pollers[processor].group;
    }

    EpollInstance instanceOf(int processor) {
        return instances.get(processor % instances.size());
    }

    @Override
    public void close() {
        instances.forEach(EpollInstance::close);
    }
}

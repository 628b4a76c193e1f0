package dev.ringpoll.epoll;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A runtime's epoll instances, and the poller through which each processor uses one. */
final class EpollDriver implements Driver {
    private final List<EpollInstance> instances = new ArrayList<>();
    private final List<EpollPoller> pollers = new ArrayList<>();
    private final AtomicInteger nextInstance = new AtomicInteger();
    private final boolean skipEmptyRead;

    EpollDriver(Processors processors, boolean perProcessor, boolean skipEmptyRead) throws IOException {
        this.skipEmptyRead = skipEmptyRead;
        try {
            for (int i = 0; i < processors.size(); i++) {
                if (perProcessor || i == 0) {
                    instances.add(new EpollInstance());
                }
                pollers.add(new EpollPoller(instances.getLast(), processors.get(i)));
            }
        } catch (IOException e) {
            close();
            throw new BackendUnavailableException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public Poller poller(int processor) {
        return pollers.get(processor);
    }

    @Override
    public Endpoint attach(Descriptor descriptor) throws IOException {
        EpollInstance instance = instances.get(Math.floorMod(nextInstance.getAndIncrement(), instances.size()));
        EpollEndpoint endpoint = skipEmptyRead && descriptor.kind() == Descriptor.Kind.TCP
                ? new SkippingEndpoint(descriptor, instance)
                : new EpollEndpoint(descriptor, instance);
        instance.add(endpoint);
        return endpoint;
    }

    @Override
    public void close() {
        instances.forEach(EpollInstance::close);
    }
}

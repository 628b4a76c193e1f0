package dev.ringpoll.epoll;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.Errno;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Poller;
import dev.ringpoll.spi.Processors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A runtime's epoll instances, and the poller through which each processor uses one. */
final class EpollDriver implements Driver {
    private final List<EpollInstance> instances = new ArrayList<>();
    private final List<EpollPoller> pollers = new ArrayList<>();
    private final Processors processors;
    private final boolean skipEmptyRead;

    EpollDriver(Processors processors, boolean perProcessor, boolean skipEmptyRead) throws IOException {
        this.processors = processors;
        this.skipEmptyRead = skipEmptyRead;
        try {
            for (int i = 0; i < processors.size(); i++) {
                if (perProcessor || i == 0) {
                    instances.add(new EpollInstance());
                }
                pollers.add(new EpollPoller(
                        instances.getLast(), processors.get(i), !perProcessor && processors.size() > 1));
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
        return pollers.get(processor);
    }

    @Override
    public Endpoint attach(Descriptor descriptor) throws IOException {
        int current = processors.currentIndex();
        EpollInstance instance = instanceOf(
                current >= 0 ? current : processors.forExternalThread().index());
        EpollEndpoint endpoint = skipEmptyRead && descriptor.kind() == Descriptor.Kind.TCP
                ? new SkippingEndpoint(descriptor, this, instance)
                : new EpollEndpoint(descriptor, this, instance);
        Errno.check("epoll_ctl (see fs.epoll.max_user_watches)", instance.add(endpoint));
        return endpoint;
    }

    EpollInstance instanceOf(int processor) {
        return instances.get(processor % instances.size());
    }

    @Override
    public void close() {
        instances.forEach(EpollInstance::close);
    }
}

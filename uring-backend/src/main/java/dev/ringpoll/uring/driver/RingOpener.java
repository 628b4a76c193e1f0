package dev.ringpoll.uring.driver;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.spi.Processor;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.deferred.Abandonment;
import dev.ringpoll.uring.deferred.DeferredPoller;
import dev.ringpoll.uring.kernel.BufferRing;
import dev.ringpoll.uring.kernel.Queues;
import dev.ringpoll.uring.kernel.Sqe;
import dev.ringpoll.uring.policy.ProvidedBuffers;
import dev.ringpoll.uring.policy.RegisteredBuffers;
import dev.ringpoll.uring.policy.StagingBuffers;
import dev.ringpoll.uring.ring.FixedDescriptors;
import dev.ringpoll.uring.ring.ReceiveBuffers;
import dev.ringpoll.uring.ring.Ring;
import dev.ringpoll.uring.ring.RingPoller;
import dev.ringpoll.uring.ring.RingSizer;
import dev.ringpoll.uring.ring.SendBatch;
import dev.ringpoll.uring.ring.Settings;
import dev.ringpoll.uring.ring.Sizing;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Opens one processor's rings and pools. If a step fails, it closes what it has opened. */
final class RingOpener {
    private final Processor processor;
    private final Settings settings;
    private final RingSizes sizes;
    private final int drainFd;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    RingOpener(Processor processor, Settings settings, RingSizes sizes, int drainFd) {
        this.processor = processor;
        this.settings = settings;
        this.sizes = sizes;
        this.drainFd = drainFd;
    }

    RingPoller open() throws BackendUnavailableException {
        try {
            return settings.ring() == RingMode.DEFERRED
                    ? openDeferred()
                    : new RingPoller(mainRing(sizes), settings.submit(), new EventFd());
        } catch (IOException e) {
            undo.forEach(Runnable::run);
            throw new BackendUnavailableException(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            undo.forEach(Runnable::run);
            throw e;
        }
    }

    private RingPoller openDeferred() throws IOException {
        Ring ring = mainRing(Sizing.withEntries(sizes, settings, RingSizer.SMALLEST_ENTRIES));
        Queues reserve = queues(Sizing.ofReserve(sizes), RingMode.DEFERRED, settings.bufferGroups());
        Queues forFiles = queues(Sizing.ofFileRing(sizes), RingMode.COOPERATIVE, 0);
        Ring files = new Ring(
                processor, settings.submit(), forFiles, List.of(new StagingBuffers(sizes)), sends(), null, _ -> true);
        return new DeferredPoller(ring, files, reserve, new EventFd(), settings, sizes);
    }

    private Ring mainRing(RingSizes first) throws IOException {
        Queues queues = queues(first, settings.ring(), settings.bufferGroups());
        List<ReceiveBuffers> pools = switch (settings.buffers()) {
            case READINESS, CALLER -> List.of(new StagingBuffers(sizes));
            case REGISTERED ->
                List.of(
                        settings.growsRegisteredPool()
                                ? RegisteredBuffers.growing(queues, sizes)
                                : RegisteredBuffers.fixed(queues, sizes));
            case PROVIDED, MULTISHOT, ADAPTIVE ->
                queues.bufferRings.stream().map(this::provided).toList();
        };
        undo.push(() -> pools.forEach(ReceiveBuffers::close));
        FixedDescriptors fixed = settings.fixedDescriptors() ? new FixedDescriptors(queues) : null;
        Predicate<Sqe> allowed = settings.ring() == RingMode.DEFERRED ? Abandonment::isSafeFor : _ -> true;
        return new Ring(processor, settings.submit(), queues, pools, sends(), fixed, allowed);
    }

    private ReceiveBuffers provided(BufferRing ring) {
        int bufferBytes = ring.group == 0 ? sizes.bufferBytes() : ProvidedBuffers.SMALL_BYTES;
        return new ProvidedBuffers(ring, sizes.poolBuffers(), bufferBytes, drainFd);
    }

    private Queues queues(RingSizes ofQueues, RingMode mode, int bufferGroups) throws IOException {
        Queues queues = Queues.open(ofQueues, mode, bufferGroups);
        undo.push(queues::close);
        return queues;
    }

    private SendBatch sends() throws IOException {
        SendBatch sends = new SendBatch();
        undo.push(sends::free);
        return sends;
    }
}

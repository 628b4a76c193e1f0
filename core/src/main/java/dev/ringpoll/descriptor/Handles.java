package dev.ringpoll.descriptor;

import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.scheduler.Scheduler;
import dev.ringpoll.spi.Buffers;
import dev.ringpoll.spi.Descriptor;
import dev.ringpoll.spi.Driver;
import dev.ringpoll.spi.Endpoint;
import dev.ringpoll.spi.Failures;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A runtime's open descriptors, so that closing the runtime closes each, and none can be opened afterwards. */
public final class Handles {
    /** Its thread starts with the first runtime, and not in a later call that may find the system out of threads. */
    static final Cleaner CLEANER = Cleaner.create();

    final Scheduler scheduler;
    final Buffers buffers;
    final Driver driver;
    /** Null unless the runtime writes behind. */
    final @Nullable ExitFlush exitFlush;

    /** One for each processor. */
    private final Staging[] stagings;

    private final Set<Handle> open = ConcurrentHashMap.newKeySet();
    /** The read lock is held to adopt a descriptor, and the write lock to set {@code closed}. */
    private final ReentrantReadWriteLock admission = new ReentrantReadWriteLock();

    private boolean closed;

    /** Makes a handle, attaching its descriptor to the backend if it needs that. */
    @FunctionalInterface
    interface Maker<H extends Handle> {
        H make() throws IOException;
    }

    public Handles(Scheduler scheduler, Buffers buffers, Driver driver, boolean writesBehind) {
        this.buffers = buffers;
        this.stagings = Stream.generate(Staging::new).limit(scheduler.size()).toArray(Staging[]::new);
        this.scheduler = scheduler;
        this.driver = driver;
        this.exitFlush = writesBehind ? new ExitFlush(this::backlogged) : null;
    }

    /** Called once the runtime has started. It holds until {@link #closeAll}. */
    public void flushAtExit() {
        if (exitFlush != null) {
            exitFlush.register();
        }
    }

    /** Takes over a descriptor, which is closed if this fails. */
    <H extends Handle> H adopt(int fd, Maker<H> maker) throws IOException {
        try {
            return admit(maker);
        } catch (IOException | RuntimeException | Error e) {
            Syscalls.close(fd);
            throw e;
        }
    }

    <H extends Handle> H admit(Maker<H> maker) throws IOException {
        admission.readLock().lock();
        try {
            if (closed) {
                throw Failures.closed("the runtime cannot open another descriptor");
            }
            H handle = maker.make();
            open.add(handle);
            return handle;
        } finally {
            admission.readLock().unlock();
        }
    }

    /** Refuses early what {@link #adopt} would refuse, for a call whose system call has an effect of its own. */
    public void requireOpen() throws ClosedChannelException {
        admission.readLock().lock();
        try {
            if (closed) {
                throw new ClosedChannelException();
            }
        } finally {
            admission.readLock().unlock();
        }
    }

    Endpoint attach(Descriptor descriptor) throws IOException {
        Endpoint endpoint = driver.attach(descriptor);
        scheduler.addPollables(1);
        return endpoint;
    }

    void detach(Endpoint endpoint) {
        endpoint.detach();
        scheduler.addPollables(-1);
    }

    /** The staging memory of the caller's processor, if it is free and large enough. */
    @Nullable
    Staging tryStage(int bytes) {
        int index = bytes <= Staging.KEPT_BYTES ? scheduler.currentIndex() : -1;
        return index >= 0 && stagings[index].tryTake() ? stagings[index] : null;
    }

    void forget(Handle handle) {
        open.remove(handle);
    }

    public int size() {
        return open.size();
    }

    /** Returns the first failure, having released every descriptor all the same. */
    public Optional<IOException> closeAll() {
        admission.writeLock().lock();
        try {
            closed = true;
        } finally {
            admission.writeLock().unlock();
        }
        open.forEach(Handle::stopCalls);
        open.forEach(Handle::prepareClose);
        // Sockets that may linger are closed concurrently, so that none delays the others' peers.
        List<CompletableFuture<Optional<IOException>>> closes = open.stream()
                .map(handle -> CompletableFuture.supplyAsync(
                        () -> failureToClose(handle),
                        handle.mayWaitToClose() ? Thread::startVirtualThread : Runnable::run))
                .toList();
        Optional<IOException> failure = closes.stream()
                .map(CompletableFuture::join)
                .reduce(Optional.empty(), (first, next) -> first.or(() -> next));
        if (exitFlush != null) {
            exitFlush.unregister();
        }
        return failure;
    }

    /** Closes a handle whose set-up failed. An error from the close is added to {@code reason} as suppressed. */
    public static void closeAfterFailure(Handle handle, Throwable reason) {
        failureToClose(handle).ifPresent(reason::addSuppressed);
    }

    private List<Pollable> backlogged() {
        return open.stream()
                .filter(Pollable.class::isInstance)
                .map(Pollable.class::cast)
                .filter(Pollable::hasBacklog)
                .toList();
    }

    private static Optional<IOException> failureToClose(Handle handle) {
        try {
            handle.close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(e);
        }
    }
}

package dev.ringpoll.agent.hooks;

import static dev.ringpoll.agent.hooks.JdkPatches.NOT_HANDLED;
import static dev.ringpoll.linux.Abi.POLLIN;

import dev.ringpoll.agent.rewrite.Hook;
import dev.ringpoll.descriptor.Borrowed;
import dev.ringpoll.descriptor.Handles;
import dev.ringpoll.linux.DescriptorTable;
import dev.ringpoll.scheduler.DefaultScheduler;
import dev.ringpoll.spi.Side;
import dev.ringpoll.spi.Span;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Has the runtime's threads wait for the JDK's sockets and pipes in the runtime's poller, and group their writes. Other
 * threads keep the JDK's path, also on a socket that they share with the runtime's.
 */
public final class SocketHooks {
    private static final VarHandle NUMBER = numberField();

    private final DefaultScheduler scheduler;
    private final Handles handles;
    private final IoStatus status;

    /** A reader and a writer may race to add an entry, so that is done under their FileDescriptor's monitor. */
    private final DescriptorTable<Borrowed> borrowed = new DescriptorTable<>();

    public SocketHooks(DefaultScheduler scheduler, Handles handles) throws ReflectiveOperationException {
        this.status = new IoStatus();
        this.scheduler = scheduler;
        this.handles = handles;
    }

    /** Stands for the JDK's poller, and like it may return early. Returns false to have that wait instead. */
    @Hook
    public boolean poll(int number, int event, long timeoutNanos, BooleanSupplier isOpen, FileDescriptor fd)
            throws IOException {
        Borrowed socket = borrow(fd);
        if (socket != null) {
            long _ = socket.await(sideOf(socket, event), timeoutNanos, isOpen);
        }
        return socket != null;
    }

    /** Ends the present wait, or the next. A waiter is in the table before it asks whether its socket is open. */
    @Hook
    public void stopPoll(int number, int event) {
        Borrowed socket = borrowed.get(number);
        if (socket != null) {
            sideOf(socket, event).signalReady();
        }
    }

    /** Waits first if the read would find nothing. The JDK then asks the kernel in any case, with the timeout that is left. */
    @Hook
    public long beforeBlockingRead(FileDescriptor fd, long timeoutNanos) throws IOException {
        Borrowed socket = borrow(fd);
        return socket == null ? timeoutNanos : socket.beforeBlockingRead(timeoutNanos);
    }

    /** An interrupt closes a channel by itself, but a {@code Socket} looks for one after each wait. */
    @Hook
    public long beforeSocketRead(FileDescriptor fd, long timeoutNanos) throws IOException {
        Thread thread = Thread.currentThread();
        if (thread.isInterrupted()) {
            return timeoutNanos;
        }
        long leftNanos = beforeBlockingRead(fd, timeoutNanos);
        if (thread.isVirtual() && thread.isInterrupted()) {
            throw new InterruptedIOException();
        }
        return leftNanos;
    }

    @Hook
    public void beforeChannelRead(FileDescriptor fd, SelectableChannel channel, ByteBuffer into) throws IOException {
        if (channel.isBlocking() && takesBytes(into)) {
            long _ = beforeBlockingRead(fd, 0);
        }
    }

    @Hook
    public int readArray(FileDescriptor fd, byte[] bytes, int offset, int length) throws IOException {
        Borrowed socket = borrowStream(fd);
        return socket == null ? NOT_HANDLED : status.ofRead(socket.receive(bytes, offset, length));
    }

    @Hook
    public int readBuffer(FileDescriptor fd, ByteBuffer into, SelectableChannel channel) throws IOException {
        Borrowed socket = takesBytes(into) ? borrowStream(fd) : null;
        return socket == null ? NOT_HANDLED : status.ofRead(socket.receive(into));
    }

    /** One try of a blocking write. */
    @Hook
    public int writeArray(FileDescriptor fd, byte[] bytes, int offset, int length) throws IOException {
        Borrowed socket = borrowStream(fd);
        return socket == null ? NOT_HANDLED : status.ofWrite(socket.send(bytes, offset, length));
    }

    /** A longer write is left to the JDK, since ours would end short although the socket has room. */
    @Hook
    public int writeBuffer(FileDescriptor fd, ByteBuffer from, SelectableChannel channel) throws IOException {
        Borrowed socket = from.hasRemaining() && from.remaining() <= Span.MAX_SYSCALL_BYTES ? borrowStream(fd) : null;
        return socket == null ? NOT_HANDLED : status.ofWrite(socket.send(from, channel.isBlocking()));
    }

    /** Called when no read or write is under way, before the number is closed or given to another socket. */
    @Hook
    public void forget(FileDescriptor fd) {
        int number = numberOf(fd);
        Borrowed socket = borrowed.get(number);
        if (socket != null) {
            borrowed.put(number, null);
            socket.giveBack();
        }
    }

    private @Nullable Borrowed borrowStream(FileDescriptor fd) throws IOException {
        Borrowed socket = borrow(fd);
        return socket != null && socket.kind().isStreamSocket() ? socket : null;
    }

    private static boolean takesBytes(ByteBuffer into) {
        return into.hasRemaining() && !into.isReadOnly();
    }

    /** Null if the JDK is to do the work: for another scheduler's thread, or after the runtime has failed. */
    private @Nullable Borrowed borrow(FileDescriptor fd) throws IOException {
        if (!scheduler.runsCurrentThread()) {
            return null;
        }
        Borrowed socket = find(fd);
        if (socket == null) {
            socket = add(fd);
        }
        return socket != null && socket.isOpen() ? socket : null;
    }

    private @Nullable Borrowed find(FileDescriptor fd) {
        Borrowed socket = borrowed.get(numberOf(fd));
        return socket != null && socket.belongsTo(fd) ? socket : null;
    }

    private @Nullable Borrowed add(FileDescriptor fd) throws IOException {
        int number = numberOf(fd);
        synchronized (fd) {
            Borrowed socket = find(fd);
            if (socket == null && number >= 0) {
                // Native code may have closed the last socket with this number.
                forget(fd);
                socket = Borrowed.of(handles, number, fd).orElse(null);
                borrowed.put(number, socket);
            }
            return socket;
        }
    }

    private static Side sideOf(Borrowed socket, int event) {
        return event == POLLIN ? socket.in() : socket.out();
    }

    private static int numberOf(FileDescriptor fd) {
        return (int) NUMBER.get(fd);
    }

    private static VarHandle numberField() {
        try {
            return MethodHandles.privateLookupIn(FileDescriptor.class, MethodHandles.lookup())
                    .findVarHandle(FileDescriptor.class, "fd", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("FileDescriptor.fd", e);
        }
    }
}

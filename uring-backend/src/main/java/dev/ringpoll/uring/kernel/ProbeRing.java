package dev.ringpoll.uring.kernel;

import static dev.ringpoll.linux.Abi.POLLOUT;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_CQE_F_MORE;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_OP_POLL_ADD;
import static dev.ringpoll.uring.kernel.UringAbi.IORING_POLL_ADD_MULTI;

import dev.ringpoll.BackendUnavailableException;
import dev.ringpoll.linux.EventFd;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A small ring on which one thread tries operations, one at a time, to learn how this kernel behaves. */
public final class ProbeRing implements AutoCloseable {
    public static final RingSizes SIZES = new RingSizes(2, 16, 4, 4096, 0);

    public record Completion(int result, int flags) {
        public boolean isLast() {
            return (flags & IORING_CQE_F_MORE) == 0;
        }
    }

    public final Queues queues;

    /** Also the {@code user_data} of the latest operation. */
    private long submitted;

    public ProbeRing(RingMode mode, int bufferGroups) throws BackendUnavailableException {
        queues = Queues.open(SIZES, mode, bufferGroups);
        long enabled = mode == RingMode.DEFERRED ? queues.enable() : 0;
        if (enabled < 0) {
            close();
            SetupErrors.check("io_uring_register", enabled);
        }
    }

    /** Submits the entry that {@code prepare} writes, and returns the completions that it has at once. */
    public List<Completion> submit(Consumer<Sqe> prepare) throws BackendUnavailableException {
        Sqe sqe = queues.nextEntry();
        prepare.accept(sqe);
        sqe.setUserData(++submitted);
        queues.commit();
        queues.publish();
        return collect();
    }

    /** The latest operation's completions since the last look, without waiting. */
    public List<Completion> collect() throws BackendUnavailableException {
        List<Completion> completions = new ArrayList<>();
        SetupErrors.check("io_uring_enter", queues.enter(0, 0));
        queues.completions.reap((userData, result, flags) -> {
            if (userData == submitted) {
                completions.add(new Completion(result, flags));
            }
        });
        return completions;
    }

    /** Whether a multishot poll of something that is ready reports that, and stays armed. */
    public boolean keepsPollArmed() throws BackendUnavailableException {
        try (EventFd writable = new EventFd()) {
            return submit(sqe -> {
                        sqe.fill(IORING_OP_POLL_ADD, writable.fd(), 0, IORING_POLL_ADD_MULTI);
                        sqe.setOperationFlags(POLLOUT);
                    })
                    .stream()
                    .anyMatch(completion -> completion.result() > 0 && !completion.isLast());
        } catch (IOException e) {
            throw new BackendUnavailableException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        queues.close();
    }
}

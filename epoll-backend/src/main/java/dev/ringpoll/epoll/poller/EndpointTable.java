package dev.ringpoll.epoll.poller;

import dev.ringpoll.jdk.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Endpoints by descriptor number. Pollers read it with no lock; it grows a page at a time and pages never move. */
final class EndpointTable {
    private static final int PAGE_BITS = 10;
    private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;
    private static final VarHandle PAGES = Fields.handle(MethodHandles.lookup(), "pages", EpollEndpoint[][].class);
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(EpollEndpoint[].class);

    static {
        // The first use of a VarHandle links it, which allocates. Do that now, since a poll must work on a full heap.
        EndpointTable table = new EndpointTable();
        table.put(0, null);
        table.find(0);
    }

    /** Replaced as a whole to add a page. */
    private volatile @Nullable EpollEndpoint[][] pages = {};

    void put(int fd, @Nullable EpollEndpoint endpoint) {
        int page = fd >>> PAGE_BITS;
        for (var known = pages; page >= known.length; known = pages) {
            var longer = Arrays.copyOf(known, known.length + 1);
            longer[known.length] = new EpollEndpoint[PAGE_MASK + 1];
            boolean _ = PAGES.compareAndSet(this, known, longer);
        }
        SLOT.setVolatile(pages[page], fd & PAGE_MASK, endpoint);
    }

    /** The endpoint that an event is for, or null if that was closed. */
    @Nullable
    EpollEndpoint find(long key) {
        int fd = (int) key;
        EpollEndpoint endpoint = (EpollEndpoint) SLOT.getAcquire(pages[fd >>> PAGE_BITS], fd & PAGE_MASK);
        return endpoint != null && endpoint.key == key ? endpoint : null;
    }
}

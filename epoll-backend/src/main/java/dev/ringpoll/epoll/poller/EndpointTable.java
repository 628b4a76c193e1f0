package dev.ringpoll.epoll.poller;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Endpoints by descriptor number. Pollers read it with no lock; it grows a page at a time and pages never move. */
final class EndpointTable {
    private static final int PAGE_BITS = 10;
    private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;

    /** Replaced as a whole to add a page. */
    private final AtomicReference<List<AtomicReferenceArray<@Nullable EpollEndpoint>>> pages =
            new AtomicReference<>(List.of());

    void put(int fd, @Nullable EpollEndpoint endpoint) {
        int page = fd >>> PAGE_BITS;
        pages.updateAndGet(current -> page < current.size() ? current : extended(current, page))
                .get(page)
                .set(fd & PAGE_MASK, endpoint);
    }

    /** The endpoint that an event is for, or null if that was closed. */
    @Nullable
    EpollEndpoint find(long key) {
        int fd = (int) key;
        EpollEndpoint endpoint = pages.get().get(fd >>> PAGE_BITS).getAcquire(fd & PAGE_MASK);
        return endpoint != null && endpoint.key == key ? endpoint : null;
    }

    private static List<AtomicReferenceArray<@Nullable EpollEndpoint>> extended(
            List<AtomicReferenceArray<@Nullable EpollEndpoint>> current, int lastPage) {
        List<AtomicReferenceArray<@Nullable EpollEndpoint>> longer = new ArrayList<>(current);
        while (longer.size() <= lastPage) {
            longer.add(new AtomicReferenceArray<>(PAGE_MASK + 1));
        }
        return longer;
    }
}

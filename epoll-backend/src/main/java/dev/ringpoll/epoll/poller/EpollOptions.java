package dev.ringpoll.epoll.poller;

/**
 * The departures from Go's netpoller, which the backends' builders explain. The last two need a {@link Batcher}, and
 * {@code batchReads} also needs the first two.
 */
public record EpollOptions(
        boolean perProcessor, boolean skipEmptyRead, boolean groupWrites, boolean batchWrites, boolean batchReads) {
    public static final EpollOptions NONE = plain(false, false, false);
    public static final EpollOptions BEST = plain(true, true, true);

    public static EpollOptions plain(boolean perProcessor, boolean skipEmptyRead, boolean groupWrites) {
        return new EpollOptions(perProcessor, skipEmptyRead, groupWrites, false, false);
    }
}

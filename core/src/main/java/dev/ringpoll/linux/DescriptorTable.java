package dev.ringpoll.linux;

import dev.ringpoll.jdk.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values by descriptor number. It is read with no lock; it grows a page at a time and pages never move. */
public final class DescriptorTable<T> {
    private static final int PAGE_BITS = 10;
    private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;
    private static final VarHandle PAGES = Fields.handle(MethodHandles.lookup(), "pages", Object[][].class);
    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);

    static {
        // The first use of a VarHandle links it, which allocates. Do that now, since a poll must work on a full heap.
        DescriptorTable<Object> table = new DescriptorTable<>();
        table.put(0, null);
        table.get(0);
    }

    /** Replaced as a whole to add a page. */
    private volatile @Nullable Object[][] pages = {};

    public DescriptorTable() {}

    public void put(int fd, @Nullable T value) {
        int page = fd >>> PAGE_BITS;
        for (var known = pages; page >= known.length; known = pages) {
            var longer = Arrays.copyOf(known, known.length + 1);
            longer[known.length] = new Object[PAGE_MASK + 1];
            boolean _ = PAGES.compareAndSet(this, known, longer);
        }
        SLOT.setVolatile(pages[page], fd & PAGE_MASK, value);
    }

    /** Null for any number that has no value, a negative one included. */
    @SuppressWarnings("unchecked") // Only put stores.
    public @Nullable T get(int fd) {
        var known = pages;
        int page = fd >>> PAGE_BITS;
        return page < known.length ? (T) SLOT.getVolatile(known[page], fd & PAGE_MASK) : null;
    }
}

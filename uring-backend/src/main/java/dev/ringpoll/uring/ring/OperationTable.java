package dev.ringpoll.uring.ring;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A ring's operations in the kernel, by {@code user_data}: a slot index, tagged with a generation so that a late cancel
 * cannot hit the slot's next operation.
 */
final class OperationTable {
    private @Nullable Operation[] slots = new Operation[64];
    private int[] freeSlots = new int[slots.length];
    private int freeCount;
    private int usedSlots;
    private int generation;

    /** After this, the next {@link #add} allocates nothing. */
    void makeRoom() {
        if (freeCount == 0 && usedSlots == slots.length) {
            freeSlots = new int[2 * usedSlots];
            slots = Arrays.copyOf(slots, 2 * usedSlots);
        }
    }

    long add(Operation operation) {
        int slot = freeCount > 0 ? freeSlots[--freeCount] : usedSlots++;
        slots[slot] = operation;
        operation.userData = (long) ++generation << Integer.SIZE | slot;
        return operation.userData;
    }

    Operation get(long userData) {
        Operation operation = slots[(int) userData];
        if (operation == null || operation.userData != userData) {
            throw new IllegalStateException("a completion for an unknown request: " + Long.toHexString(userData));
        }
        return operation;
    }

    /** Safe even if the operation has moved on to another ring, which may be writing its {@code userData}. */
    @SuppressWarnings("ReferenceEquality")
    boolean contains(Operation operation) {
        int slot = (int) operation.userData;
        return slot < slots.length && slots[slot] == operation;
    }

    int size() {
        return usedSlots - freeCount;
    }

    /** Removes and returns the operation in a slot, if there is one. */
    @Nullable
    Operation take(int slot) {
        Operation operation = slots[slot];
        if (operation != null) {
            slots[slot] = null;
            freeSlots[freeCount++] = slot;
        }
        return operation;
    }

    void notifyRingClosed() {
        for (Operation operation : slots) {
            if (operation != null) {
                operation.onRingClosed();
            }
        }
    }
}

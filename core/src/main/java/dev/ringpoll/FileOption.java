package dev.ringpoll;

import java.nio.file.OpenOption;

/** Options for {@link IoRuntime#open}, beside the standard ones. */
public enum FileOption implements OpenOption {
    /**
     * {@code O_DIRECT}: bypasses the page cache. Positions and lengths must be multiples of the device's block size;
     * buffers need no alignment.
     */
    DIRECT
}

package dev.ringpoll.spi;

import static dev.ringpoll.linux.Abi.SYS_fsync;
import static dev.ringpoll.linux.Abi.SYS_pread64;
import static dev.ringpoll.linux.Abi.SYS_pwrite64;
import static dev.ringpoll.linux.Abi.SYS_pwritev;
import static dev.ringpoll.linux.Abi.SYS_read;
import static dev.ringpoll.linux.Abi.SYS_write;
import static dev.ringpoll.linux.Abi.SYS_writev;

/** What can be done to a file. */
public enum FileCall {
    READ(SYS_read, SYS_pread64),
    WRITE(SYS_write, SYS_pwrite64),
    /** Its address and length are those of an array of {@code iovec}. */
    WRITEV(SYS_writev, SYS_pwritev),
    SYNC(SYS_fsync, SYS_fsync);

    private final int atOwnPosition;
    private final int atOffset;

    FileCall(int atOwnPosition, int atOffset) {
        this.atOwnPosition = atOwnPosition;
        this.atOffset = atOffset;
    }

    /** The system call that takes {@code (fd, address, length, position)}. A position of -1 is the file's own. */
    public int number(long position) {
        return position < 0 ? atOwnPosition : atOffset;
    }
}

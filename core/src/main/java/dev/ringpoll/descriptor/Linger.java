package dev.ringpoll.descriptor;

import static dev.ringpoll.linux.Abi.SHUT_RDWR;
import static dev.ringpoll.linux.Abi.SOL_SOCKET;
import static dev.ringpoll.linux.Abi.SO_LINGER;
import static dev.ringpoll.linux.Abi.SYS_shutdown;
import static dev.ringpoll.linux.Abi.TCP_CLOSING;
import static dev.ringpoll.linux.Abi.TCP_FIN_WAIT1;
import static dev.ringpoll.linux.Abi.TCP_LAST_ACK;

import dev.ringpoll.linux.SocketOptionCalls;
import dev.ringpoll.linux.Syscalls;
import dev.ringpoll.thread.Parking;
import java.util.concurrent.TimeUnit;

/**
 * {@code SO_LINGER}, done by parking. The kernel's own wait in {@code close} takes a whole carrier, and on a thread
 * that has used a ring the next completion ends it, as a signal would.
 */
final class Linger {
    private Linger() {}

    /** Waits as {@code close} would, and turns the option off so that {@code close} then does not. */
    static void await(int fd) {
        int seconds = turnOff(fd);
        // With bytes unread, close resets the connection and does not wait.
        if (seconds == 0 || Syscalls.queuedBytes(fd) != 0) {
            return;
        }
        Syscalls.call(SYS_shutdown, fd, SHUT_RDWR, 0);
        long endNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        for (long pauses = 0; awaitsAcknowledgement(fd) && endNanos - System.nanoTime() > 0; pauses++) {
            Parking.sleepUninterruptibly(Linger.class, Math.min(Backoff.nanos(pauses), endNanos - System.nanoTime()));
        }
    }

    /** Returns the seconds that were set. A time of 0 asks for a reset and no wait, and is left alone. */
    private static int turnOff(int fd) {
        int[] onAndSeconds = new int[2];
        SocketOptionCalls.get(fd, SOL_SOCKET, SO_LINGER, onAndSeconds);
        int seconds = onAndSeconds[0] == 0 ? 0 : onAndSeconds[1];
        if (seconds != 0) {
            SocketOptionCalls.set(fd, SOL_SOCKET, SO_LINGER, 0, 0);
        }
        return seconds;
    }

    /** Whether the peer has yet to acknowledge the FIN, and so some of the bytes before it. */
    private static boolean awaitsAcknowledgement(int fd) {
        int state = SocketOptionCalls.tcpState(fd);
        return state == TCP_FIN_WAIT1 || state == TCP_CLOSING || state == TCP_LAST_ACK;
    }
}

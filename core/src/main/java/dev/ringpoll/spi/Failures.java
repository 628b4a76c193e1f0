package dev.ringpoll.spi;

import static dev.ringpoll.linux.Abi.ETIME;

import dev.ringpoll.linux.Errno;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.stream.Stream;

/** The exceptions of a call on a descriptor. Each names the call and its subject, and how far a write had come. */
public final class Failures {
    private Failures() {}

    public static ClosedChannelException closed(String operation, Descriptor descriptor, long bytesWritten) {
        return withBytesWritten(bytesWritten, closed(describe(operation, descriptor, bytesWritten)));
    }

    public static ClosedChannelException closed(String what) {
        return new Closed(what + ": closed");
    }

    public static IOException ofErrno(String operation, Descriptor descriptor, long bytesWritten, long result) {
        String subject = descriptor.nameInErrors() + progress(bytesWritten);
        IOException failure;
        if (descriptor.kind() != Descriptor.Kind.FILE && descriptor.kind() != Descriptor.Kind.PIPE) {
            failure = Errno.ofSocket(operation, subject, result);
        } else {
            failure = new IOException(Errno.message(operation, subject, result));
        }
        return withBytesWritten(bytesWritten, failure);
    }

    /** How many bytes the write that threw this had sent. */
    public static long bytesWritten(IOException failure) {
        for (Throwable suppressed : failure.getSuppressed()) {
            if (suppressed instanceof PartialWrite partial) {
                return partial.bytes;
            }
        }
        return 0;
    }

    /** A failure to send what earlier writes had accepted. ETIME stands for a close that gave up. */
    public static IOException unsent(String operation, Descriptor descriptor, long sent, long unsent, long result) {
        String subject =
                descriptor.nameInErrors() + " after " + sent + " bytes in all, with " + unsent + " more not sent";
        IOException failure = result == -ETIME
                ? new SocketTimeoutException(operation + " " + subject + ": timed out")
                : Errno.ofSocket(operation, subject, result);
        addUnsent(failure, unsent);
        return failure;
    }

    public static void addUnsent(IOException failure, long bytes) {
        failure.addSuppressed(new Unsent(bytes));
    }

    /** How many bytes that writes had accepted were never sent, if this failure says so. Otherwise 0. */
    public static long bytesUnsent(IOException failure) {
        return Stream.of(failure.getSuppressed())
                .mapToLong(suppressed -> suppressed instanceof Unsent unsent ? unsent.bytes : 0)
                .sum();
    }

    static IOException timedOut(String operation, Descriptor descriptor, long bytesWritten) {
        return withBytesWritten(
                bytesWritten,
                new SocketTimeoutException(describe(operation, descriptor, bytesWritten) + ": timed out"));
    }

    static IOException interrupted(String operation, Descriptor descriptor, long bytesWritten) {
        return withBytesWritten(
                bytesWritten,
                new InterruptedIOException(describe(operation, descriptor, bytesWritten) + ": interrupted"));
    }

    private static String describe(String operation, Descriptor descriptor, long bytesWritten) {
        return operation + " " + descriptor.nameInErrors() + progress(bytesWritten);
    }

    private static String progress(long bytesWritten) {
        return bytesWritten == 0 ? "" : " after " + bytesWritten + " bytes";
    }

    private static <E extends IOException> E withBytesWritten(long bytesWritten, E failure) {
        if (bytesWritten > 0) {
            failure.addSuppressed(new PartialWrite(bytesWritten));
            if (failure instanceof InterruptedIOException interrupted) {
                interrupted.bytesTransferred = (int) Math.min(bytesWritten, Integer.MAX_VALUE);
            }
        }
        return failure;
    }

    /** The JDK's class takes no message. */
    private static final class Closed extends ClosedChannelException {
        private final String message;

        Closed(String message) {
            this.message = message;
        }

        @Override
        public String getMessage() {
            return message;
        }
    }

    private static final class Unsent extends Exception {
        private final long bytes;

        Unsent(long bytes) {
            super(bytes + " bytes were not sent", null, false, false);
            this.bytes = bytes;
        }
    }

    /** Carries the count on exceptions of the JDK's that have no field for it. */
    private static final class PartialWrite extends Exception {
        private final long bytes;

        PartialWrite(long bytes) {
            super(bytes + " bytes were written", null, false, false);
            this.bytes = bytes;
        }
    }
}

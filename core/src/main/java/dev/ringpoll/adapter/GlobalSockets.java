package dev.ringpoll.adapter;

import dev.ringpoll.adapter.RuntimeSocketImpl.Role;
import dev.ringpoll.descriptor.Handles;
import java.io.IOException;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code IoRuntime.installGlobally}. The JDK lets each factory be set only once, so ours look up the current
 * runtime at each call.
 */
public final class GlobalSockets {
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    /** Written under the class's lock, which guards the fields below. */
    private static volatile @Nullable Handles installed;

    private static boolean hasSocketFactory;
    private static boolean hasServerSocketFactory;

    private GlobalSockets() {}

    @SuppressWarnings("deprecation") // Nothing else reaches code that calls the constructors.
    public static synchronized void install(Handles handles) throws IOException {
        if (!isOpen(handles)) {
            throw new IllegalStateException("a closed runtime cannot be installed");
        }
        Handles previous = installed;
        if (hasSocketFactory && previous != null && previous != handles && isOpen(previous)) {
            throw new IllegalStateException("another runtime is installed for the whole JVM: close that one first");
        }
        installed = handles;
        try {
            if (!hasSocketFactory) {
                Socket.setSocketImplFactory(() -> newImpl(isForNoProxy() ? Role.DIRECT_CLIENT : Role.CLIENT));
                hasSocketFactory = true;
            }
            if (!hasServerSocketFactory) {
                ServerSocket.setSocketFactory(() -> newImpl(Role.SERVER));
                hasServerSocketFactory = true;
            }
        } catch (SocketException e) {
            String taken = hasSocketFactory ? "ServerSocket, so only Socket uses this runtime" : "Socket";
            throw new SocketException(
                    "other code has set the JVM's factory for " + taken
                            + "; pass socketFactory() and serverSocketFactory() to your libraries instead",
                    e);
        }
    }

    private static SocketImpl newImpl(Role role) {
        return new RuntimeSocketImpl(Objects.requireNonNull(installed), role);
    }

    /**
     * Whether the factory was called by {@code new Socket(Proxy.NO_PROXY)}. The JDK tells it nothing, so this looks at the
     * calling constructor. With any other proxy, that constructor does not call the factory.
     */
    private static boolean isForNoProxy() {
        return STACK.walk(frames -> frames.filter(frame -> frame.getDeclaringClass() == Socket.class)
                .findFirst()
                .filter(frame -> frame.getMethodType().parameterList().equals(List.of(Proxy.class)))
                .isPresent());
    }

    private static boolean isOpen(Handles handles) {
        try {
            handles.requireOpen();
            return true;
        } catch (ClosedChannelException _) {
            return false;
        }
    }
}

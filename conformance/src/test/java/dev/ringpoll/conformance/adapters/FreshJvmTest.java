package dev.ringpoll.conformance.adapters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import dev.ringpoll.Counter;
import dev.ringpoll.IoRuntime;
import dev.ringpoll.conformance.ChildJvm;
import dev.ringpoll.conformance.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.Locale;
import javax.net.SocketFactory;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cases with a JVM each: its socket factories can be set once, and allocation depends on what it has compiled. */
class FreshJvmTest {
    @ParameterizedTest
    @CsvSource({
        "constructors, epoll",
        "constructors, uring",
        "taken, epoll",
        "socks, epoll",
        "ipv4, uring",
        "allocation, epoll"
    })
    void inAChildJvm(String scenario, String backend) throws Exception {
        SocketProvider.valueOf(backend.toUpperCase(Locale.ROOT)).start().close();
        ChildJvm.of(Scenarios.class, scenario, backend)
                .property("java.net.preferIPv4Stack", scenario.equals("ipv4"))
                .succeeds();
    }

    @ParameterizedTest
    @CsvSource({"default, false, true", "'', false, false", "'jar, HOSTINFO', true, true"})
    void errorsNameHostsAndPortsOnlyWhereTheJdksDo(String categories, boolean addresses, boolean unknownHosts)
            throws Exception {
        ChildJvm child = ChildJvm.of(Errors.class, "" + addresses, "" + unknownHosts);
        if (!categories.equals("default")) {
            child.property("jdk.includeInExceptions", categories);
        }
        child.succeeds();
    }

    static final class Errors {
        private static final InetAddress HOST = InetAddress.ofLiteral("127.0.0.77");

        private Errors() {}

        public static void main(String[] arguments) throws Exception {
            boolean addresses = Boolean.parseBoolean(arguments[0]);
            boolean unknownHosts = Boolean.parseBoolean(arguments[1]);
            try (IoRuntime runtime = IoRuntime.builder().processors(1).start()) {
                for (SocketFactory sockets : List.of(SocketFactory.getDefault(), runtime.socketFactory())) {
                    expect(addresses, "127.0.0.77", () -> sockets.createSocket(HOST, closedPort()));
                    expect(unknownHosts, "nowhere", () -> {
                        try (Socket socket = sockets.createSocket()) {
                            socket.connect(InetSocketAddress.createUnresolved("nowhere", 1));
                        }
                    });
                }
                otherCalls(runtime, addresses);
            }
        }

        private static void otherCalls(IoRuntime runtime, boolean addresses) throws IOException {
            try (ServerSocket listener = runtime.serverSocketFactory().createServerSocket(0, 1, HOST);
                    Socket client = runtime.socketFactory().createSocket(HOST, listener.getLocalPort(), HOST, 0);
                    Socket accepted = listener.accept()) {
                listener.setSoTimeout(1);
                accepted.setSoTimeout(1);
                List<ThrowingCallable> calls = List.of(
                        () -> runtime.serverSocketFactory().createServerSocket(listener.getLocalPort(), 1, HOST),
                        listener::accept,
                        accepted.getInputStream()::read,
                        () -> {
                            accepted.setSoLinger(true, 0);
                            accepted.close();
                            client.getInputStream().read();
                        },
                        () -> client.getOutputStream().write(1),
                        () -> {
                            System.setProperty("socksProxyHost", "127.0.0.77");
                            System.setProperty("socksNonProxyHosts", "");
                            runtime.socketFactory().createSocket(HOST, listener.getLocalPort());
                        });
                calls.forEach(call -> expect(addresses, "127.0.0.77", call));
            }
        }

        /** Looks at the causes too, since a log shows those. */
        private static void expect(boolean named, String host, ThrowingCallable call) {
            Throwable failure = catchThrowable(call);
            assertThat(failure).isInstanceOf(IOException.class);
            StringWriter log = new StringWriter();
            failure.printStackTrace(new PrintWriter(log));
            assertThat(log.toString().contains(host))
                    .as("whether this names the host: %s", log)
                    .isEqualTo(named);
        }

        private static int closedPort() throws IOException {
            try (ServerSocket listener = new ServerSocket(0, 1, HOST)) {
                return listener.getLocalPort();
            }
        }
    }

    static final class Scenarios {
        private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

        private Scenarios() {}

        public static void main(String[] arguments) throws Exception {
            try (IoRuntime first = start(arguments[1]);
                    IoRuntime second = start(arguments[1])) {
                switch (arguments[0]) {
                    case "constructors" -> constructors(first, second);
                    case "taken" -> taken(first);
                    case "socks" -> socks(first);
                    case "ipv4" -> ipv4(first);
                    case "allocation" -> untimedCallsAllocateNothing(first);
                    default -> throw new IllegalArgumentException(arguments[0]);
                }
            }
        }

        private static void constructors(IoRuntime first, IoRuntime second) throws IOException {
            first.installGlobally();
            first.installGlobally();
            talkThrough(first);
            assertThatThrownBy(second::installGlobally).isInstanceOf(IllegalStateException.class);

            first.close();
            assertThatThrownBy(() -> new ServerSocket(0, 1, LOOPBACK))
                    .isExactlyInstanceOf(SocketException.class)
                    .hasMessageContaining("IoRuntime");
            assertThatThrownBy(first::installGlobally).isInstanceOf(IllegalStateException.class);
            second.installGlobally();
            talkThrough(second);
        }

        @SuppressWarnings("deprecation")
        private static void taken(IoRuntime runtime) throws IOException {
            Socket.setSocketImplFactory(() -> null);
            assertThatThrownBy(runtime::installGlobally)
                    .isExactlyInstanceOf(SocketException.class)
                    .hasMessageContaining("socketFactory()");
        }

        private static void socks(IoRuntime runtime) throws IOException {
            try (ServerSocket proxy = new ServerSocket(0, 1, LOOPBACK)) {
                runtime.installGlobally();
                System.setProperty("socksProxyHost", LOOPBACK.getHostAddress());
                System.setProperty("socksProxyPort", "" + proxy.getLocalPort());
                talkThrough(runtime);

                // By default the JDK leaves loopback out.
                System.setProperty("socksNonProxyHosts", "");
                assertThatThrownBy(() -> new Socket(LOOPBACK, proxy.getLocalPort()))
                        .isExactlyInstanceOf(SocketException.class)
                        .hasMessageContaining("SOCKS");
                try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
                        Socket direct = new Socket(Proxy.NO_PROXY);
                        Socket subclassed = new Socket(Proxy.NO_PROXY) {};
                        Socket usual = new Socket()) {
                    direct.connect(listener.getLocalSocketAddress());
                    subclassed.connect(listener.getLocalSocketAddress());
                    assertThat(runtime.stats().get(Counter.OPEN_DESCRIPTORS)).isEqualTo(3);
                    assertThatThrownBy(() -> usual.connect(listener.getLocalSocketAddress()))
                            .hasMessageContaining("SOCKS");
                }
            }
        }

        private static void ipv4(IoRuntime runtime) throws IOException {
            runtime.installGlobally();
            talkThrough(runtime);
            assertThatThrownBy(() -> new ServerSocket(0, 1, InetAddress.ofLiteral("::1")))
                    .isExactlyInstanceOf(SocketException.class);
        }

        /** Calls into native code allocate until they are compiled, so this waits for a pass that does not. */
        private static void untimedCallsAllocateNothing(IoRuntime runtime) throws IOException {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            byte[] batch = new byte[2000];
            try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
                    Socket socket = runtime.socketFactory().createSocket(LOOPBACK, listener.getLocalPort());
                    Socket peer = listener.accept()) {
                socket.setTcpNoDelay(true);
                InputStream in = socket.getInputStream();
                OutputStream out = socket.getOutputStream();
                Wait.until("a pass allocates less than a byte a call", () -> {
                    peer.getOutputStream().write(batch);
                    long before = threads.getCurrentThreadAllocatedBytes();
                    for (int i = 0; i < batch.length; i++) {
                        out.write(batch, i, in.read(batch, i, 1));
                    }
                    long allocatedBytes = threads.getCurrentThreadAllocatedBytes() - before;
                    peer.getInputStream().skipNBytes(batch.length);
                    return allocatedBytes < batch.length;
                });
            }
        }

        private static void talkThrough(IoRuntime runtime) throws IOException {
            try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK);
                    Socket client = new Socket(LOOPBACK, listener.getLocalPort());
                    Socket accepted = listener.accept()) {
                client.getOutputStream().write(42);
                assertThat(accepted.getInputStream().read()).isEqualTo(42);
                assertThat(runtime.stats().get(Counter.OPEN_DESCRIPTORS)).isEqualTo(3);
            }
            assertThat(runtime.stats().get(Counter.OPEN_DESCRIPTORS)).isZero();
        }

        private static IoRuntime start(String backend) throws IOException {
            return IoRuntime.builder().backend(backend).processors(1).start();
        }
    }
}

package dev.ringpoll.agent.installed;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.ProtectionDomain;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** The programs that {@link LaunchTest} starts. They use the JDK alone. */
public final class Programs {
    private Programs() {}

    /** As a second agent, it has the JVM rewrite the classes that ringpoll's does. */
    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        instrumentation.addTransformer(
                new ClassFileTransformer() {
                    @Override
                    public byte[] transform(
                            ClassLoader loader, String name, Class<?> changed, ProtectionDomain domain, byte[] bytes) {
                        return changed == null ? null : bytes.clone();
                    }
                },
                true);
        instrumentation.retransformClasses(
                Thread.class, Class.forName("java.lang.VirtualThread"), Class.forName("sun.nio.ch.NioSocketImpl"));
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "platform" -> System.out.println("done");
            case "access" ->
                System.out.println("open " + Object.class.getModule().isOpen("java.lang", Programs.class.getModule())
                        + ", native " + Programs.class.getModule().isNativeAccessEnabled());
            case "exit" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(Programs::exchange));
                Thread.startVirtualThread(() -> System.exit(7)).join();
            }
            default -> exchange();
        }
    }

    /** The read has to wait, and a debugger steps over it. */
    private static int readByte(Socket socket) throws IOException {
        int value = socket.getInputStream().read();
        return value;
    }

    private static void exchange() {
        FutureTask<String> task = new FutureTask<>(() -> {
            try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                    Socket server = listener.accept()) {
                Thread.startVirtualThread(new FutureTask<>(() -> {
                    Thread.sleep(50);
                    client.getOutputStream().write(42);
                    return null;
                }));
                return "read " + readByte(server) + " on " + Thread.currentThread();
            }
        });
        Thread.startVirtualThread(task);
        try {
            System.out.println(task.get());
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError(e);
        }
    }
}

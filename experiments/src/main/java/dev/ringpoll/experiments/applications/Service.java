package dev.ringpoll.experiments.applications;

import dev.ringpoll.experiments.host.ChildProcess;
import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.serve.Network;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * A database server of our own: on a free loopback port, behind a random password, in a temporary folder, and never as
 * root. The server and its folder go when this is closed, and when this JVM ends in any way.
 */
public final class Service implements Closeable {
    private static final int NOBODY = 65_534;

    private final String name;
    private final SetUp setUp;
    private final Path folder;
    private final int port;
    private final String password = UUID.randomUUID().toString();
    private @Nullable ChildProcess server;

    interface SetUp {
        void apply(Service service) throws IOException, SQLException, InterruptedException;
    }

    private Service(String name, SetUp setUp) throws IOException {
        this.name = name;
        this.setUp = setUp;
        try (ServerSocket probe = new ServerSocket(0, 1, Network.LOOPBACK)) {
            port = probe.getLocalPort();
        }
        folder = Files.createTempDirectory("ringpoll-" + name + "-").toAbsolutePath();
    }

    static Service start(String name, SetUp setUp) throws IOException, InterruptedException {
        Service service = new Service(name, setUp);
        service.start();
        return service;
    }

    /** Starts it afresh, with the same port and password. */
    public void restart() throws IOException, InterruptedException {
        close();
        Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        start();
    }

    private void start() throws IOException, InterruptedException {
        try {
            Files.writeString(passwordFile(), password);
            setUp.apply(this);
        } catch (IOException | SQLException e) {
            close();
            throw new IOException("cannot set up " + name + ": " + e.getMessage(), e);
        } catch (InterruptedException | RuntimeException e) {
            close();
            throw e;
        }
    }

    public String name() {
        return name;
    }

    public int port() {
        return port;
    }

    public Path passwordFile() {
        return folder.resolve("password");
    }

    String password() {
        return password;
    }

    Path folder() {
        return folder;
    }

    /** Runs a program that prepares the folder, in it and as the server's user. */
    void prepare(Path program, String arguments) throws IOException {
        Programs.output(asServersUser(program, arguments));
    }

    /** Starts the server, and returns when it has printed that it accepts connections. */
    void launch(List<Integer> cpus, Path program, String arguments) throws IOException, InterruptedException {
        server = new ChildProcess(name, cpus, asServersUser(program, arguments), folder.toString())
                .awaitStartup(line -> line.matches("(?i).*ready to accept connections.*"), "says it is ready");
    }

    @Override
    public void close() throws IOException {
        if (server != null) {
            server.close();
        }
        if (Files.exists(folder)) {
            PathUtils.deleteDirectory(folder);
        }
    }

    /** PostgreSQL refuses to run as root. The folder gets a new owner here, so we write nothing in it afterwards. */
    private List<String> asServersUser(Path program, String arguments) throws IOException {
        List<String> whole = new ArrayList<>(List.of("env", "--chdir=" + folder, "LC_ALL=C"));
        if (Files.getAttribute(passwordFile(), "unix:uid").equals(0)) {
            Files.setAttribute(folder, "unix:uid", NOBODY);
            whole.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        whole.add(program.toString());
        whole.addAll(Programs.command(arguments));
        return whole;
    }
}

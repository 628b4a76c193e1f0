package dev.ringpoll.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.ExpandWar;
import org.apache.catalina.startup.Tomcat;

/** A servlet on embedded Tomcat. */
final class TomcatService extends HttpServlet {
    private final Pages pages;

    private TomcatService(Pages pages) {
        this.pages = pages;
    }

    static void start(InetSocketAddress address, boolean virtual, Pages pages) throws IOException, LifecycleException {
        Path base = Files.createTempDirectory("tomcat");
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(base.toString());
        Connector connector = tomcat.getConnector();
        connector.setPort(address.getPort());
        connector.setProperty("address", address.getHostString());
        connector.setProperty("useVirtualThreads", String.valueOf(virtual));
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "pages", new TomcatService(pages)).addMapping("/*");
        tomcat.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                tomcat.stop();
            } catch (LifecycleException e) {
                throw new IllegalStateException(e);
            } finally {
                ExpandWar.delete(base.toFile());
            }
        }));
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        byte[] body = pages.answer(request.getRequestURI()).getBytes(UTF_8);
        response.setContentType("text/plain");
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}

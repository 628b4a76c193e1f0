package dev.ringpoll.services;

import java.net.InetSocketAddress;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.VirtualThreadPool;

/** A blocking handler on Jetty. */
final class JettyService extends Handler.Abstract {
    private static final int STOP_MILLIS = 10_000;

    private final Pages pages;

    private JettyService(Pages pages) {
        this.pages = pages;
    }

    static void start(InetSocketAddress address, boolean virtual, Pages pages) throws Exception {
        Server server = new Server(virtual ? new VirtualThreadPool() : new QueuedThreadPool());
        ServerConnector connector = new ServerConnector(server);
        connector.setHost(address.getHostString());
        connector.setPort(address.getPort());
        server.addConnector(connector);
        server.setHandler(new GracefulHandler(new JettyService(pages)));
        server.setStopTimeout(STOP_MILLIS);
        server.setStopAtShutdown(true);
        server.start();
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        Content.Sink.write(response, true, pages.answer(Request.getPathInContext(request)), done);
        return true;
    }
}

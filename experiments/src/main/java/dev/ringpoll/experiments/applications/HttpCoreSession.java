package dev.ringpoll.experiments.applications;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.HttpProcessors;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.impl.io.HttpService;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.support.BasicHttpServerExpectationDecorator;
import org.apache.hc.core5.http.io.support.BasicHttpServerRequestHandler;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;

/**
 * HttpCore's {@code HttpService} with its usual interceptors. It answers with the request's body, or else its path.
 * HttpCore's own {@code HttpServer} is of no use here, since it makes platform threads.
 */
record HttpCoreSession(LongAdder requests) implements IOConsumer<Socket> {
    private static final HttpService SERVICE = new HttpService(
            HttpProcessors.server(),
            new BasicHttpServerExpectationDecorator(
                    new BasicHttpServerRequestHandler((_, _) -> HttpCoreSession::answer)));

    @Override
    public void accept(Socket socket) throws IOException {
        try (var connection = new DefaultBHttpServerConnection("http", Http1Config.DEFAULT)) {
            connection.bind(socket);
            while (connection.isOpen()) {
                SERVICE.handleRequest(connection, HttpCoreContext.create());
                requests.increment();
            }
        } catch (HttpException e) {
            throw new IOException(e);
        }
    }

    private static void answer(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
            throws IOException {
        HttpEntity body = request.getEntity();
        byte[] bytes = body == null ? request.getPath().getBytes(UTF_8) : EntityUtils.toByteArray(body);
        response.setEntity(new ByteArrayEntity(bytes, ContentType.APPLICATION_OCTET_STREAM));
    }
}

package dev.ringpoll.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;

/** Fetches a page by a blocking unary call, from a gRPC server whose handlers run on virtual threads. */
final class GrpcRelay {
    private static final String SERVICE = "Pages";
    private static final MethodDescriptor<String, String> GET = MethodDescriptor.newBuilder(new Text(), new Text())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, "Get"))
            .build();

    private GrpcRelay() {}

    static Page start(Pages pages) throws IOException {
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.ofLiteral(Main.LOOPBACK), 0))
                .executor(Executors.newVirtualThreadPerTaskExecutor())
                .addService(ServerServiceDefinition.builder(SERVICE)
                        .addMethod(GET, ServerCalls.asyncUnaryCall((path, reply) -> {
                            reply.onNext(pages.answer(path));
                            reply.onCompleted();
                        }))
                        .build())
                .build()
                .start();
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        server.getListenSockets().getFirst())
                .usePlaintext()
                .build();
        return rest -> ClientCalls.blockingUnaryCall(channel, GET, CallOptions.DEFAULT, "/" + rest);
    }

    /** In place of protobuf, whose compiler the build would then need. */
    private static final class Text implements MethodDescriptor.Marshaller<String> {
        @Override
        public InputStream stream(String text) {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream in) {
            try {
                return new String(in.readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}

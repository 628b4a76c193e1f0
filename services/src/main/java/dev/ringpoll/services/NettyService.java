package dev.ringpoll.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Netty on NIO, whose event loops are platform threads. The pages block, so they run on other threads. */
@SuppressWarnings(
        "FutureReturnValueIgnored") // A write or a close that fails has lost its client, and nothing is left to do.
final class NettyService extends SimpleChannelInboundHandler<HttpRequest> {
    private final Pages pages;
    private final Executor handlers;

    private NettyService(Pages pages, Executor handlers) {
        this.pages = pages;
        this.handlers = handlers;
    }

    static void start(InetSocketAddress address, boolean virtual, Pages pages) throws InterruptedException {
        ExecutorService handlers =
                virtual ? Executors.newVirtualThreadPerTaskExecutor() : Executors.newCachedThreadPool();
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(NioIoHandler.newFactory());
        new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(
                                        new HttpServerCodec(),
                                        new HttpServerKeepAliveHandler(),
                                        new NettyService(pages, handlers));
                    }
                })
                .bind(address)
                .sync();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            handlers.close();
            loops.shutdownGracefully().syncUninterruptibly();
        }));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
        String path = request.uri();
        handlers.execute(() -> {
            try {
                FullHttpResponse response = new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1,
                        HttpResponseStatus.OK,
                        Unpooled.wrappedBuffer(pages.answer(path).getBytes(UTF_8)));
                HttpUtil.setContentLength(response, response.content().readableBytes());
                context.writeAndFlush(response);
            } catch (RuntimeException e) {
                exceptionCaught(context, e);
            }
        });
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        context.close();
    }
}

package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.host.Kernel;
import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.load.Replies;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.ServerRules;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Serves one connection in the protocol of {@link Replies}. A read's writes are flushed together, as Netty advises. */
@SuppressWarnings("FutureReturnValueIgnored") // A void promise reports failure through exceptionCaught.
final class NettyReplies extends ByteToMessageDecoder {
    private static final ConcurrentMap<Integer, List<Channel>> GROUPS = new ConcurrentHashMap<>();

    private final int payloadBytes;
    private final int writes;
    private final long workNanos;
    private final ByteBuf blank;

    /** Empty until the greeting has come. */
    private List<Channel> group = List.of();

    private NettyReplies(Settings settings, ByteBuf blank) {
        payloadBytes = settings.number(Setting.PAYLOAD);
        writes = settings.number(Setting.REPLY_WRITES);
        workNanos = ServerRules.workNanos(settings);
        this.blank = blank;
    }

    static Supplier<NettyReplies> factory(Settings settings) {
        ByteBuf blank = Unpooled.directBuffer().writeBytes(Replies.blank(LoadSpec.replyBytes(settings)));
        return () -> new NettyReplies(settings, blank);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> unused) {
        if (group.isEmpty() && input.isReadable(Replies.GREETING_BYTES)) {
            join(context.channel(), input.readInt());
        }
        while (!group.isEmpty() && input.isReadable(payloadBytes)) {
            int length = blank.readableBytes();
            int echoed = Math.min(payloadBytes, length);
            ByteBuf reply = context.alloc().directBuffer(length);
            reply.writeBytes(input, input.readerIndex(), echoed).writeBytes(blank, echoed, length - echoed);
            input.skipBytes(payloadBytes);
            Kernel.spin(workNanos);
            for (Channel member : group) {
                for (int i = 0; i < writes; i++) {
                    int from = Replies.startOfWrite(i, writes, length);
                    int to = Replies.startOfWrite(i + 1, writes, length);
                    member.write(reply.retainedSlice(from, to - from), member.voidPromise());
                }
            }
            reply.release();
        }
        group.forEach(Channel::flush);
    }

    private void join(Channel channel, int number) {
        group = GROUPS.computeIfAbsent(number, _ -> new CopyOnWriteArrayList<>());
        group.add(channel);
        // A generator numbers its groups anew, so a group is never joined once a member has left.
        channel.closeFuture().addListener(_ -> GROUPS.remove(number));
        channel.write(channel.alloc().directBuffer(Replies.GREETING_BYTES).writeInt(number), channel.voidPromise());
    }
}

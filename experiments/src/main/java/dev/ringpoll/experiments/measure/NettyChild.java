package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.peers.NettyEcho;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The main class of a trial's Netty server. */
public final class NettyChild {
    private NettyChild() {}

    public static void main(String[] settings) throws IOException {
        ControlChannel.dieOnAnyFailure();
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        InetSocketAddress address = NettyEcho.start(Settings.fromArguments(settings), anyPort);
        System.out.println(ServerProcess.LISTENING.concat(Addresses.format(address)));
        ControlChannel.answerUntilOrphaned(NettyEcho::counters);
    }
}

package dev.ringpoll.experiments.measure;

import dev.ringpoll.experiments.model.Addresses;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The main class of a trial's echo server. It skips the command-line parser, which is slow to load. */
public final class ServerChild {
    private ServerChild() {}

    public static void main(String[] settings) throws IOException {
        ControlChannel.dieOnAnyFailure();
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Server server = Server.start(Server.Protocol.ECHO, Settings.fromArguments(settings), anyPort);
        System.out.println(ServerProcess.LISTENING.concat(Addresses.format(server.address())));
        ControlChannel.answerUntilOrphaned(server::counters);
    }
}

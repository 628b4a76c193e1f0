package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Installed;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Which server settings go together. One that would have no effect is refused. */
public final class ServerRules {
    private ServerRules() {}

    public static String backend(Settings settings) {
        return settings.text(Setting.BACKEND, "auto");
    }

    public static boolean usesRuntime(Settings settings) {
        return backend(settings).equals("auto") || Installed.BACKENDS.contains(backend(settings));
    }

    /** The part of a trial's settings that its server takes. */
    public static Settings forServer(Settings trial) {
        int replyBytes = LoadSpec.replyBytes(trial);
        return replyBytes == 0
                ? trial.only(Setting.ofServer())
                : trial.only(Setting.ofServe()).withDefault(Setting.REPLY, replyBytes);
    }

    public static int stallPeriodMillis(Settings settings) {
        return Staller.periodMillis(settings);
    }

    public static void check(Server.Protocol protocol, Settings settings) {
        checkBackend(settings);
        String api = settings.text(Setting.API, "heap");
        if (!usesRuntime(settings) && api.equals("lease")) {
            throw new IllegalArgumentException("--api lease needs --backend epoll or uring; the JDK has no leases");
        }
        if (!usesRuntime(settings) && api.equals("native")) {
            settings.refuse(
                    List.of(Setting.DEADLINE_MS), "needs --api heap here: the JDK's channels have no read timeout");
        }
        if (protocol == Server.Protocol.HTTP && !api.equals("heap")) {
            throw new IllegalArgumentException("--api " + api + " applies only to serve echo; leave it out");
        }
        if (protocol == Server.Protocol.HTTP && settings.number(Setting.READ_BUFFER, 256) < 256) {
            throw new IllegalArgumentException("--read-buffer must hold a request's head; use 256 or more");
        }
        checkReplies(protocol, settings);
        if (!settings.has(Setting.STALL)) {
            settings.refuse(List.of(Setting.STALL_MS, Setting.STALL_EVERY_MS), "needs --stall spin, sleep or fsync");
        } else if (Staller.periodMillis(settings) <= Staller.lengthMillis(settings)) {
            throw new IllegalArgumentException("--stall-every-ms must exceed --stall-ms, or the stall never ends");
        }
    }

    private static void checkReplies(Server.Protocol protocol, Settings settings) {
        int replyBytes = LoadSpec.replyBytes(settings);
        if (replyBytes == 0) {
            return;
        }
        if (protocol == Server.Protocol.HTTP) {
            settings.refuse(List.of(Setting.REPLY, Setting.REPLY_WRITES), "applies only to serve echo");
        }
        settings.refuse(List.of(Setting.READ_BUFFER), "applies only to a plain echo: a reply's buffer has its size");
        if (!Set.of("heap", "socket").contains(settings.text(Setting.API, "heap"))) {
            throw new IllegalArgumentException("--api native and lease apply only to a plain echo");
        }
        if (settings.number(Setting.REPLY_WRITES, 1) > replyBytes) {
            throw new IllegalArgumentException("--reply-writes cannot exceed the reply's " + replyBytes + " bytes");
        }
    }

    public static void checkBackend(Settings settings) {
        String backend = backend(settings);
        String instead = ", not " + backend + "; leave it out or change --backend";
        if (!backend.equals("uring")) {
            settings.refuse(
                    EnumSet.range(Setting.BUFFERS, Setting.MULTISHOT_ACCEPT), "applies only to uring" + instead);
        }
        if (!backend.equals("epoll")) {
            settings.refuse(
                    List.of(Setting.EPOLL_PER_PROCESSOR, Setting.SKIP_EMPTY_READ), "applies only to epoll" + instead);
        }
        if (!backend.equals("netty-uring")) {
            settings.refuse(Setting.ofNetty(), "applies only to netty-uring" + instead);
        }

        if (!settings.isOn(Setting.NETTY_BUFFER_RING).orElse(true)) {
            settings.refuse(List.of(Setting.NETTY_BUNDLES), "needs Netty's buffer ring");
        }
        if (!usesRuntime(settings)) {
            settings.refuse(List.of(Setting.HANDOFF), "applies only to epoll and uring" + instead);
        }
    }
}

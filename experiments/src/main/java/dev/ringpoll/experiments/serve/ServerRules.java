package dev.ringpoll.experiments.serve;

import dev.ringpoll.experiments.load.LoadSpec;
import dev.ringpoll.experiments.model.Installed;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.List;
import java.util.Set;

/** Which server settings go together. One that would have no effect is refused. */
public final class ServerRules {
    private static final int SHORTEST_FILTER_NANOS = 200;

    private ServerRules() {}

    public static boolean usesRuntime(Settings settings) {
        return settings.is(Setting.BACKEND, "auto") || Installed.BACKENDS.contains(settings.text(Setting.BACKEND));
    }

    /** The part of a trial's settings that its server takes. */
    public static Settings forServer(Settings trial) {
        int replyBytes = LoadSpec.replyBytes(trial);
        return replyBytes == 0
                ? trial.only(Setting.ofServer())
                : trial.only(Setting.ofServer(Setting.PAYLOAD, Setting.REPLY)).withDefault(Setting.REPLY, replyBytes);
    }

    public static int stallPeriodMillis(Settings settings) {
        return settings.number(Setting.STALL_EVERY_MS, 5 * settings.number(Setting.STALL_MS));
    }

    public static long workNanos(Settings settings) {
        return Math.round(Double.parseDouble(settings.text(Setting.WORK_US)) * 1000);
    }

    public static void check(Server.Protocol protocol, Settings settings) {
        checkBackend(settings);
        String api = settings.text(Setting.API);
        if (!usesRuntime(settings) && api.equals("lease")) {
            throw new IllegalArgumentException(
                    "--api lease needs --backend epoll, epoll-best, hybrid or uring; the JDK has no leases");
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
        if (settings.number(Setting.SLOW_SYSCALLS_NS, SHORTEST_FILTER_NANOS) < SHORTEST_FILTER_NANOS) {
            throw new IllegalArgumentException(
                    "--slow-syscalls-ns: a filter cannot add less than " + SHORTEST_FILTER_NANOS);
        }
        checkReplies(protocol, settings);
        if (!settings.has(Setting.STALL)) {
            settings.refuse(List.of(Setting.STALL_MS, Setting.STALL_EVERY_MS), "needs --stall spin, sleep or vfork");
        } else if (stallPeriodMillis(settings) <= settings.number(Setting.STALL_MS)) {
            throw new IllegalArgumentException("--stall-every-ms must exceed --stall-ms, or the stall never ends");
        }
    }

    private static void checkReplies(Server.Protocol protocol, Settings settings) {
        int replyBytes = LoadSpec.replyBytes(settings);
        if (replyBytes == 0) {
            settings.refuse(List.of(Setting.GATHER_REPLY), "applies only with --reply");
            return;
        }
        if (protocol == Server.Protocol.HTTP) {
            settings.refuse(List.of(Setting.REPLY, Setting.REPLY_WRITES), "applies only to serve echo");
        }
        settings.refuse(List.of(Setting.READ_BUFFER), "applies only to a plain echo: a reply's buffer has its size");
        if (!Set.of("heap", "socket").contains(settings.text(Setting.API))) {
            throw new IllegalArgumentException("--api native and lease apply only to a plain echo");
        }
        if (settings.number(Setting.REPLY_WRITES) > replyBytes) {
            throw new IllegalArgumentException("--reply-writes cannot exceed the reply's " + replyBytes + " bytes");
        }
    }

    public static void checkBackend(Settings settings) {
        String backend = settings.text(Setting.BACKEND);
        String instead = ", not " + backend + "; leave it out or change --backend";
        if (!backend.equals("uring")) {
            settings.refuse(Setting.ofUring(), "applies only to uring" + instead);
        } else if (settings.has(Setting.RING)) {
            Runtimes.uring(settings);
        }
        if (!backend.equals("epoll")) {
            settings.refuse(
                    List.of(Setting.EPOLL_PER_PROCESSOR, Setting.SKIP_EMPTY_READ), "applies only to epoll" + instead);
        }
        if (!backend.equals("hybrid")) {
            settings.refuse(Setting.from(Setting.RING_WRITES, Setting.RING_FILES), "applies only to hybrid" + instead);
        }
        if (!backend.equals("epoll") && !backend.equals("hybrid")) {
            settings.refuse(List.of(Setting.GROUP_WRITES), "applies only to epoll and hybrid" + instead);
        } else if (settings.is(Setting.GROUP_WRITES, "false")) {
            settings.refuse(List.of(Setting.RING_WRITES), "needs grouped writes");
        }
        if (!backend.equals("netty-uring")) {
            settings.refuse(
                    Setting.from(Setting.NETTY_BUFFER_RING, Setting.NETTY_BUNDLES),
                    "applies only to netty-uring" + instead);
        }
        if (settings.is(Setting.NETTY_BUFFER_RING, "false")) {
            settings.refuse(List.of(Setting.NETTY_BUNDLES), "needs Netty's buffer ring");
        }
        if (!usesRuntime(settings)) {
            settings.refuse(
                    Setting.from(Setting.HANDOFF, Setting.BATCH_WINDOW_US),
                    "applies only to epoll, hybrid and uring" + instead);
        }
    }
}

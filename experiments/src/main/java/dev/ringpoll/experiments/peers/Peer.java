package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.model.Workload;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.uring.IoUring;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** A value of {@code backend} that names another project's I/O. */
public enum Peer {
    NETTY_EPOLL,
    NETTY_URING,
    GO,
    C_POLL,
    C_EPOLL,
    C_URING,
    LIBUV,
    TOKIO,
    ERLANG,
    FIO;

    public static Optional<Peer> of(Settings settings) {
        String backend = settings.text(Setting.BACKEND);
        return Arrays.stream(values())
                .filter(peer -> peer.toString().equals(backend))
                .findFirst();
    }

    public boolean isNetty() {
        return this == NETTY_EPOLL || this == NETTY_URING;
    }

    /** Refuses a workload that this peer does not run, and the settings that it would ignore. */
    public void check(Workload workload, Settings settings) {
        if (workload == Workload.FILES ? this != GO && this != FIO : workload != Workload.ECHO || this == FIO) {
            throw new IllegalArgumentException(this + " does not run this workload; choose another --backend");
        }
        Set<Setting> ignored = Setting.ofServer(Setting.REPLY, Setting.FAN_OUT, Setting.HTTP, Setting.JAR);
        ignored.remove(Setting.BACKEND);
        if (this == GO || isNetty()) {
            ignored.removeAll(Set.of(Setting.WORK_US, Setting.REPLY, Setting.REPLY_WRITES, Setting.FAN_OUT));
        }
        if (this == FIO) {
            // fio reports on its own schedule, so system calls would be counted over a longer time than its reads.
            ignored.add(Setting.COUNT_SYSCALLS);
        }
        if (this != FIO || settings.number(Setting.PROCESSORS) == 1) {
            ignored.remove(Setting.PROCESSORS);
        }
        if (this == GO || this == TOKIO || this == ERLANG) {
            ignored.remove(Setting.READ_BUFFER);
        }
        settings.refuse(ignored, "does not apply to " + this + "; leave it out, or choose other contestants");
    }

    /** Builds the peer if it has to be built, and says what the machine lacks to run it. */
    public Optional<String> whyUnavailable() {
        try {
            switch (this) {
                case NETTY_EPOLL -> Epoll.ensureAvailability();
                case NETTY_URING -> IoUring.ensureAvailability();
                case FIO -> Fio.tryEngine();
                default -> Programs.output(NativePeers.echo(this, Settings.NONE));
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(this + " cannot run: " + e.getMessage());
        } catch (UnsatisfiedLinkError e) {
            return Optional.of(this + " cannot run: " + e.getCause());
        }
    }

    /** The version of the library, compiler or program behind this peer. */
    public String version() throws IOException {
        return Builds.build(this);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

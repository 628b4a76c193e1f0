package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.cli.Setting;
import dev.ringpoll.experiments.cli.Settings;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.uring.IoUring;
import io.netty.util.Version;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A value of {@code backend} that names another project's I/O. Peers run in trials alone. */
public enum Peer {
    NETTY_EPOLL,
    NETTY_URING,
    GO,
    C_EPOLL,
    C_URING,
    FIO;

    public static Optional<Peer> of(Settings settings) {
        String backend = settings.text(Setting.BACKEND, "auto");
        return Arrays.stream(values())
                .filter(peer -> peer.toString().equals(backend))
                .findFirst();
    }

    public boolean servesEcho() {
        return this != FIO;
    }

    public boolean readsFiles() {
        return this == GO || this == FIO;
    }

    /** Refuses the settings that this peer would ignore. */
    public void check(Settings settings) {
        Set<Setting> ignored = Setting.ofServer();
        ignored.remove(Setting.BACKEND);
        if (this == FIO) {
            // Its reports come at its own times, so a trace would cover more than the window.
            ignored.add(Setting.COUNT_SYSCALLS);
        }
        if (this != FIO || settings.number(Setting.PROCESSORS, 1) == 1) {
            ignored.remove(Setting.PROCESSORS);
        }
        if (this == GO) {
            ignored.remove(Setting.READ_BUFFER);
        }
        settings.refuse(ignored, "does not apply to " + this + "; leave it out, or choose others with --contestants");
    }

    /** Builds the peer if it has to be built, and says what the machine lacks to run it. */
    public Optional<String> whyUnavailable() {
        try {
            switch (this) {
                case NETTY_EPOLL -> Epoll.ensureAvailability();
                case NETTY_URING -> IoUring.ensureAvailability();
                case GO, C_EPOLL, C_URING -> Tool.run(NativePeers.echo(this, Settings.fromArguments()));
                case FIO -> Fio.tryEngine();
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
        return switch (this) {
            case NETTY_EPOLL, NETTY_URING ->
                Version.identify().values().stream()
                        .map(artifact -> "Netty " + artifact.artifactVersion())
                        .distinct()
                        .collect(Collectors.joining(", "));
            case GO -> Tool.GO.version();
            case C_EPOLL, C_URING -> Tool.GCC.version();
            case FIO -> Tool.FIO.version();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

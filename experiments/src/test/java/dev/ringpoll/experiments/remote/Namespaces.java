package dev.ringpoll.experiments.remote;

import dev.ringpoll.experiments.Main;
import dev.ringpoll.experiments.host.ChildJvm;
import dev.ringpoll.experiments.host.Prerequisites;
import dev.ringpoll.experiments.host.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Two network namespaces, joined by a veth pair and to nothing else, which stand for two hosts. */
final class Namespaces implements AutoCloseable {
    static final String SERVER_ADDRESS = "198.51.100.1";

    final String server = "ringpoll-server-" + ProcessHandle.current().pid();
    final String client = "ringpoll-client-" + ProcessHandle.current().pid();

    Namespaces() throws IOException {
        Prerequisites.require(
                Programs.run(new ProcessBuilder("sh", "-c", "ip netns add " + server))
                                .status()
                        == 0,
                "network namespaces need root and iproute2");
        shell("""
                ip netns add $2
                ip -n $1 link add wire type veth peer name wire netns $2
                ip -n $1 address add 198.51.100.1/24 dev wire
                ip -n $2 address add 198.51.100.2/24 dev wire
                for side; do ip -n $side link set wire up; ip -n $side link set lo up; done
                """);
    }

    /** Steers the work of receiving to one CPU on each side, as a network card would. */
    void steer(int serverCpu, int clientCpu) throws IOException {
        shell("""
                ip netns exec $1 sh -c 'echo %x >/sys/class/net/wire/queues/rx-0/rps_cpus'
                ip netns exec $2 sh -c 'echo %x >/sys/class/net/wire/queues/rx-0/rps_cpus'
                """.formatted(1 << serverCpu, 1 << clientCpu));
    }

    void cutTheCable() throws IOException {
        shell("ip -n $1 link set wire down");
    }

    /** Starts an ssh server that knows one new key, and returns the prefix that logs in to it. */
    String startSsh(Path folder) throws IOException {
        Prerequisites.require(Files.isExecutable(Path.of("/usr/sbin/sshd")), "install openssh-server");
        // The folder that sshd needs is made in the namespace's own view of /run.
        shell("""
                cd %s
                ssh-keygen -q -t ed25519 -N '' -f host
                ssh-keygen -q -t ed25519 -N '' -f user
                echo "198.51.100.1 $(cat host.pub)" >known
                ip netns exec $1 sh -ec 'mount -t tmpfs none /run; mkdir /run/sshd; exec /usr/sbin/sshd -f /dev/null -h "$PWD/host" \\
                    -o ListenAddress=198.51.100.1 -o AuthorizedKeysFile="$PWD/user.pub" -o StrictModes=no -o PidFile=none \\
                    -o PasswordAuthentication=no -o UsePAM=yes' </dev/null >sshd.log 2>&1
                until ip netns exec $1 ss -ltn | grep -q :22; do sleep 0.05; done
                """.formatted(Programs.forShell(folder.toString())));
        return "ssh -F /dev/null -o BatchMode=yes -o UserKnownHostsFile=%1$s/known -i %1$s/user %2$s"
                .formatted(folder, SERVER_ADDRESS);
    }

    /** The command lines of the processes on the servers' side. */
    List<String> serverProcesses() throws IOException {
        return Programs.output(List.of("ip", "netns", "pids", server))
                .lines()
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid))
                        .flatMap(it -> it.info().command())
                        .stream())
                .toList();
    }

    static ProcessBuilder ringpoll(String namespace, String... arguments) {
        return new ProcessBuilder(ChildJvm.of(Main.class)
                        .under("ip", "netns", "exec", namespace)
                        .withRuntimeAccess()
                        .command(arguments))
                .redirectErrorStream(true);
    }

    @Override
    public void close() throws IOException {
        shell("for side; do ip netns pids $side | xargs -r kill -s KILL || true; ip netns delete $side; done");
    }

    private void shell(String script) throws IOException {
        Programs.output(List.of("sh", "-ec", script, "sh", server, client));
    }
}

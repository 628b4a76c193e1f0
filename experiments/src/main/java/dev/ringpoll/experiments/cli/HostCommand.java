package dev.ringpoll.experiments.cli;

import dev.ringpoll.experiments.remote.HostMain;
import picocli.CommandLine.Command;

@Command(name = "host", hidden = true, description = "What --server-launcher starts on the servers' host.")
public final class HostCommand extends Subcommand {
    @Override
    public Integer call() throws Exception {
        HostMain.main(new String[0]);
        return 0;
    }
}

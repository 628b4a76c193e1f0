package dev.ringpoll.experiments.peers;

import dev.ringpoll.experiments.host.Programs;
import dev.ringpoll.experiments.host.ScratchFile;
import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** Random reads by fio's io_uring engine. It does not look at what it read, so it is a floor and no equal. */
public final class Fio {
    /** Starts each line of totals, in version 3 of fio's terse format. */
    public static final String REPORT = "3;";

    /** After the prefix come fio's version, the job's name, its group, its error and the KiB read. */
    private static final int KIB_READ_FIELD = 4;

    private static final int BLOCK_BYTES = 4096;

    private Fio() {}

    /** Reads until it is killed, and prints its totals several times a second. */
    public static List<String> command(Path file, Settings settings, long seed) throws IOException {
        List<String> command = job(file, settings);
        command.addAll(
                List.of("--randseed=" + (seed >>> 33), "--time_based", "--runtime=1h", "--status-interval=75ms"));
        return command;
    }

    /** How many reads a report counts, given the line without its prefix. */
    public static long reads(String report, Settings settings) {
        return Long.parseLong(report.split(";", -1)[KIB_READ_FIELD]) * 1024 / payloadBytes(settings);
    }

    static void tryEngine() throws IOException {
        try (ScratchFile file = ScratchFile.create()) {
            file.channel().write(ByteBuffer.allocate(BLOCK_BYTES));
            Programs.output(job(file.path(), Settings.NONE));
        }
    }

    private static List<String> job(Path file, Settings settings) throws IOException {
        int depth = settings.number(Setting.DEPTH);
        return Tool.FIO.command(
                "--readonly",
                "--output-format=terse",
                "--terse-version=3",
                "--name=reads",
                // The job stays inside the process whose CPU time is read.
                "--thread",
                "--filename=" + file,
                "--rw=randread",
                "--bs=" + payloadBytes(settings),
                "--direct=" + (settings.isOn(Setting.DIRECT) ? 1 : 0),
                // Both would otherwise change the page cache that the other contestants read from.
                "--invalidate=0",
                "--fadvise_hint=0",
                "--ioengine=io_uring",
                "--fixedbufs",
                "--registerfiles",
                "--iodepth=" + depth,
                "--iodepth_batch_submit=" + depth,
                "--iodepth_batch_complete_min=1",
                "--iodepth_batch_complete_max=" + depth,
                "--norandommap",
                "--gtod_reduce=1",
                "--disk_util=0");
    }

    private static int payloadBytes(Settings settings) {
        return settings.number(Setting.PAYLOAD, BLOCK_BYTES);
    }
}

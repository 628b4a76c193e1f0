package dev.ringpoll.experiments.doctor;

import static dev.ringpoll.experiments.doctor.Finding.Verdict.BROKEN;
import static dev.ringpoll.experiments.doctor.Finding.Verdict.LIMITED;

import dev.ringpoll.experiments.subjects.Measurement;
import dev.ringpoll.uring.UringSupport;
import java.util.Locale;
import java.util.Optional;

/** Judges facts about a machine. */
final class Checks {
    /** The largest standard load, with room for the JVM's own. */
    private static final long WANTED_DESCRIPTORS = 10_200;

    private static final long WANTED_LOCKED_BYTES = 8 << 20;

    private Checks() {}

    static Finding jdk(Runtime.Version version, Optional<String> refusal) {
        return Finding.of(refusal.isEmpty(), BROKEN, "JDK", version.toString(), refusal.orElse(""));
    }

    static Finding feature(UringSupport.Feature feature) {
        String detail = feature.detail().isEmpty() ? (feature.available() ? "works" : "absent") : feature.detail();
        return Finding.of(
                feature.available(),
                LIMITED,
                feature.name(),
                detail,
                "needs Linux " + feature.firstKernel()
                        + " or later, with io_uring allowed by kernel.io_uring_disabled and any seccomp profile");
    }

    static Finding descriptors(long limit) {
        return Finding.of(
                limit >= WANTED_DESCRIPTORS,
                LIMITED,
                "descriptor limit",
                Long.toString(limit),
                "10,000 connections need " + WANTED_DESCRIPTORS + ": raise the hard limit (ulimit -Hn, or nofile in"
                        + " /etc/security/limits.conf), or pass smaller --connections");
    }

    static Finding lockedMemory(long limitBytes, boolean exempt) {
        String limit = limitBytes == Long.MAX_VALUE ? "unlimited" : (limitBytes >> 10) + " KiB";
        return Finding.of(
                exempt || limitBytes >= WANTED_LOCKED_BYTES,
                LIMITED,
                "locked-memory limit",
                limit + (exempt ? ", which CAP_IPC_LOCK lifts for this process" : ""),
                "rings and registered buffers count against it: run 'ulimit -l 8192', or raise memlock in"
                        + " /etc/security/limits.conf");
    }

    static Finding cpus(int count) {
        return Finding.of(
                count >= 4,
                LIMITED,
                "CPUs",
                count + " usable",
                count < 2
                        ? "every server must share its CPU with the generator; use a machine with 4 or more"
                        : "a server with two processors has too few CPUs left for its generator; use 4 or more");
    }

    static Finding steal(double percent) {
        return Finding.of(
                percent <= Measurement.STEAL_LIMIT_PERCENT,
                LIMITED,
                "steal time",
                String.format(Locale.ROOT, "%.0f%% with every CPU busy", percent),
                "other virtual machines are taking these CPUs; measure later, or on dedicated cores");
    }

    static Finding taskset(boolean installed) {
        return Finding.of(installed, BROKEN, "taskset", installed ? "found" : "not on the PATH", "install util-linux");
    }

    static Finding optional(String subject, Optional<String> whyNot) {
        return Finding.of(whyNot.isEmpty(), LIMITED, subject, whyNot.isEmpty() ? "works" : "no", whyNot.orElse(""));
    }
}

package dev.ringpoll.experiments.subjects;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import dev.ringpoll.experiments.serve.Network;
import dev.ringpoll.experiments.serve.ServerRules;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Checks that a server ran the variant that its settings name, using its counters since it started. */
record VariantCheck(Settings settings, Map<String, Long> counters) {

    private static final List<String> RECEIVE_COUNTERS = Network.allCounters()
            .map(Network::columnOf)
            .filter(name -> name.endsWith("_receives"))
            .toList();

    void checkEcho() throws IOException {
        checkBackend();
        expectIfGiven(Setting.SKIP_EMPTY_READ, "count_skipped_reads");
        expectIfGiven(Setting.FIXED_DESCRIPTORS, "count_fixed_descriptor_uses");
        expectIfGiven(Setting.MULTISHOT_ACCEPT, "count_multishot_accepts");
        if (!settings.isOn(Setting.HANDOFF)) {
            expect(Setting.HANDOFF, "count_handoffs", false);
        }
        if (settings.has(Setting.RING) && !settings.is(Setting.RING, "deferred")) {
            expect(Setting.RING, "count_rescues", false);
        }
        if (settings.is(Setting.GROUP_WRITES, "false")) {
            expect(Setting.GROUP_WRITES, "count_grouped_writes", false);
        }
        if (settings.is(Setting.RING_WRITES, "false")) {
            expect(Setting.RING_WRITES, "count_ring_sends", false);
        }
        if (settings.is(Setting.RING_READS, "false")) {
            expect(Setting.RING_READS, "count_batched_reads", false);
        }
        checkWrites();
        checkBuffers();
    }

    void checkBackend() throws IOException {
        switch (settings.text(Setting.BACKEND)) {
            case "uring" -> expect(Setting.BACKEND, "count_submissions", true);
            case "epoll" -> {
                expect(Setting.BACKEND, "count_threads_run", true);
                expect(Setting.BACKEND, "count_submissions", false);
            }
            default -> expect(Setting.BACKEND, "count_threads_run", ServerRules.usesRuntime(settings));
        }
    }

    private void checkWrites() throws IOException {
        switch (settings.text(Setting.WRITES)) {
            case "direct" -> {
                expect(Setting.WRITES, "count_ring_sends", false);
                expect(Setting.WRITES, "count_zero_copy_sends", false);
            }
            case "ring" -> {
                expect(Setting.WRITES, "count_ring_sends", true);
                expect(Setting.WRITES, "count_zero_copy_sends", false);
            }
            case "zero-copy" -> expect(Setting.WRITES, "count_zero_copy_sends", true);
            default -> {}
        }
    }

    private void checkBuffers() throws IOException {
        String policy = settings.text(Setting.BUFFERS);
        String own = "count_" + policy.replace('-', '_') + "_receives";
        // Readiness makes no receive request, and a policy with no counter of its own may make any kind.
        if (policy.equals("readiness") || RECEIVE_COUNTERS.contains(own)) {
            for (String counter : RECEIVE_COUNTERS) {
                expect(Setting.BUFFERS, counter, counter.equals(own));
            }
        }
    }

    private void expectIfGiven(Setting setting, String counter) throws IOException {
        if (settings.has(setting)) {
            expect(setting, counter, settings.isOn(setting));
        }
    }

    private void expect(Setting setting, String counter, boolean counted) throws IOException {
        long count = Metrics.get(counters, counter);
        if ((count > 0) != counted) {
            throw new IOException("the server did not run as " + setting.flag() + " " + settings.text(setting) + ": "
                    + counter + " is " + count);
        }
    }
}

package dev.ringpoll.experiments.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class StacksTest {
    @Test
    void foldingLeavesOutAddressesSignaturesAndPaths() {
        String sample = """

                \tffff800080a1b2c4 finish_task_switch.isra.0 ([kernel.kallsyms])
                \t           e1a28 pthread_cond_wait@@GLIBC_2.17 (/usr/lib/libc.so.6)
                \t           e1a00 [unknown] (/home/me/libz.so.1)
                \t           e1b00 [unknown] (/home/me/libz.so.1)
                \t    7f8001081000 StubRoutines (finalstubs) (/tmp/perf-7.map)
                \t    7f8001081368 void a.Ring$$Lambda/0x00007f8001081368.accept(long, int[]) (/tmp/perf-7.map)
                \tffffffffffffffff [unknown] ([unknown])
                """;
        assertThat(PerfScript.fold(sample.repeat(2).lines()).samplesByStack())
                .containsExactly(entry(
                        "[unknown];a.Ring$$Lambda.accept;StubRoutines (finalstubs);[libz.so.1];pthread_cond_wait;"
                                + "finish_task_switch_[k]",
                        2L));
    }

    @Test
    void cpuTimeIsSharedOutBySamples() throws IOException {
        assertThat(Stacks.parse("main 1\nmain;el0_svc_[k] 2\nmain;el0_svc_[k];tcp_sendmsg_[k] 5\n")
                        .split(4))
                .contains(
                        entry("kernel_us", 3.5),
                        entry("kernel_entry_us", 1.0),
                        entry("kernel_network_us", 2.5),
                        entry("other_user_us", 0.5),
                        entry("copy_us", 0.0));
    }

    @Test
    void evenTheRarestFramesAreStored() throws IOException {
        var random = new Random(1);
        var samples = new TreeMap<String, Long>();
        samples.put("main;hot", 500L);
        for (int i = 0; i < 1000; i++) {
            samples.put("main;cold;f" + random.nextLong(), 1L);
        }
        var stacks = new Stacks(samples);

        assertThat(Stacks.parse(stacks.toString())).isEqualTo(stacks);
    }
}

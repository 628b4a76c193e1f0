package dev.ringpoll.experiments.subjects;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringpoll.experiments.model.Setting;
import dev.ringpoll.experiments.model.Settings;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariantCheckTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            backend=uring                        | threads_run                 | --backend uring
            backend=epoll                        | threads_run submissions     | --backend epoll
            backend=jdk                          | threads_run                 | --backend jdk
            backend=epoll skip-empty-read=true   | threads_run                 | --skip-empty-read true
            backend=epoll-best                   | threads_run                 | --skip-empty-read true
            backend=epoll-best                   | threads_run submissions     | --backend epoll
            backend=epoll-best skip-empty-read=false | threads_run skipped_reads | --skip-empty-read false
            backend=epoll handoff=false          | threads_run handoffs        | --handoff false
            backend=uring ring=cooperative       | submissions rescues         | --ring cooperative
            backend=uring writes=direct          | submissions ring_sends      | --writes direct
            backend=uring writes=ring            | submissions                 | --writes ring
            backend=uring writes=zero-copy       | submissions ring_sends      | --writes zero-copy
            backend=uring fixed-descriptors=true | submissions                 | --fixed-descriptors true
            backend=uring multishot-accept=true  | submissions                 | --multishot-accept true
            backend=uring buffers=provided       | submissions                 | --buffers provided
            """)
    void countersOfAnotherVariantFailTheTrial(String settings, String counted, String blamed) {
        Map<String, Long> counters = new HashMap<>();
        List.of(counted.split(" ", -1)).forEach(name -> counters.put("count_" + name, 5L));
        VariantCheck check = new VariantCheck(Settings.of(settings).checked(EnumSet.allOf(Setting.class)), counters);
        assertThatThrownBy(check::checkEcho).hasMessageContaining("did not run as " + blamed);
    }
}

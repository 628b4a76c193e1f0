package dev.ringpoll.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
    @ParameterizedTest(name = "from {0}")
    @ValueSource(longs = {0, -500, Long.MAX_VALUE - 500})
    void firesWhatIsDueInOrderAndNothingCancelledEvenAsTheClockWraps(long origin) {
        Random random = new Random(origin);
        Timers timers = new Timers();
        List<Integer> expected = new ArrayList<>();
        List<Integer> fired = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            int due = random.nextInt(1000);
            Timers.Entry entry = timers.new Entry(origin + due, () -> fired.add(due));
            entry.run();
            if (random.nextInt(4) > 0) {
                entry.cancel();
            } else {
                expected.add(due);
            }
        }
        Collections.sort(expected);
        for (int now = 0; now <= 1000; now += 50) {
            int limit = now;
            timers.fire(origin + now, new ReadyThreads(false));
            assertThat(fired)
                    .isEqualTo(expected.stream().filter(due -> due <= limit).toList());
        }
        assertThat(timers.needsClock()).isFalse();
    }
}

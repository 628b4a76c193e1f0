package dev.ringpoll.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunQueueTest {
    private record Task(int number) implements Runnable {
        @Override
        public void run() {}
    }

    @ParameterizedTest(name = "seed {0}, thieves {1}")
    @CsvSource({"1, true", "2, true", "3, true", "4, true", "5, false", "6, false"})
    void behavesLikeAQueueThroughGrowthAndSweeps(long seed, boolean hasThieves) {
        Random random = new Random(seed);
        RunQueue queue = new RunQueue(hasThieves);
        Deque<Runnable> model = new ArrayDeque<>();
        for (int step = 0; step < 30_000; step++) {
            if (random.nextInt(100) == 0) {
                queue.sweep();
            } else if (random.nextInt(10) < (step / 5000 % 2 == 0 ? 7 : 3)) {
                queue.add(new Task(step));
                model.add(new Task(step));
            } else if (random.nextInt(4) == 0) {
                assertThat(queue.takeNewest()).isEqualTo(model.pollLast());
            } else {
                assertThat(queue.take()).isEqualTo(model.poll());
            }
            assertThat(queue.size()).isEqualTo(model.size());
        }
    }
}

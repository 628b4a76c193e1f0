package dev.ringpoll.uring.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.RingMode;
import dev.ringpoll.uring.RingSizes;
import dev.ringpoll.uring.SubmitMode;
import dev.ringpoll.uring.WritePath;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RingSizesTest {
    private static final long LIMIT = 8 << 20;

    private static Settings settings(BufferPolicy policy, int sqEntries, int cqEntries) {
        return new Settings(
                policy,
                RingMode.DEFERRED,
                SubmitMode.PER_PASS,
                WritePath.ADAPTIVE,
                false,
                false,
                sqEntries,
                cqEntries,
                Settings.UNSET,
                Settings.UNSET);
    }

    private static RingSizes defaults(BufferPolicy policy, int processors, long limit, int pageBytes) {
        return Sizing.resolve(settings(policy, Settings.UNSET, Settings.UNSET), processors, limit, pageBytes);
    }

    @ParameterizedTest
    @EnumSource(BufferPolicy.class)
    void theRingsTakeAQuarterOfTheLimitOrElseAtMostTenPagesAProcessor(BufferPolicy policy) {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            int processors = random.nextInt(1, 2 << random.nextInt(10));
            long limit = random.nextLong(2L << random.nextInt(40));
            int page = 4096 << (2 * random.nextInt(3));
            RingSizes sizes = defaults(policy, processors, limit, page);
            long registered = policy == BufferPolicy.REGISTERED ? Sizing.poolBytes(sizes) : 0;
            assertThat(sizes.lockedBytes() - registered)
                    .as("%d processors, a limit of %d and pages of %d", processors, limit, page)
                    .isLessThanOrEqualTo(Math.max(limit / 4 / processors, 10L * page));
            assertThat(registered).isLessThanOrEqualTo(Math.max(limit / 2 / processors, page));
        }
    }

    @ParameterizedTest
    @EnumSource(BufferPolicy.class)
    void defaultsFitTheUsualLockedMemoryLimitOnLargeMachines(BufferPolicy policy) {
        for (int processors = 1; processors <= 192; processors++) {
            assertThat(defaults(policy, processors, LIMIT, 4096).lockedBytes() * processors)
                    .as("%d processors", processors)
                    .isLessThanOrEqualTo(LIMIT);
        }
    }

    /** Three rings of two mappings each, and two buffer rings for each of the two deferred ones. */
    @ParameterizedTest
    @ValueSource(ints = {4 << 10, 16 << 10, 64 << 10})
    void eachMappingCountsAsWholePagesAndRingsShrinkOnlyWhileThatSavesAPage(int page) {
        RingSizes smallest = defaults(BufferPolicy.ADAPTIVE, 1, 0, page);
        assertThat(smallest.lockedBytes()).isEqualTo(10L * page);
        assertThat(smallest.cqEntries()).isEqualTo(page / 32);
    }

    @Test
    void aSizeThatWasSetStaysAndTheOtherQueueFollows() {
        RingSizes smallCompletions = Sizing.resolve(settings(BufferPolicy.ADAPTIVE, Settings.UNSET, 2), 1, LIMIT, 4096);
        assertThat(smallCompletions.cqEntries()).isEqualTo(2);
        assertThat(smallCompletions.sqEntries()).isEqualTo(2);
        RingSizes manySubmissions =
                Sizing.resolve(settings(BufferPolicy.ADAPTIVE, 32_768, Settings.UNSET), 64, 0, 4096);
        assertThat(manySubmissions.sqEntries()).isEqualTo(32_768);
        assertThat(manySubmissions.cqEntries()).isEqualTo(32_768);
    }
}

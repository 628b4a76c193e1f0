package dev.ringpoll.uring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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

    @ParameterizedTest
    @EnumSource(BufferPolicy.class)
    void defaultsFitTheUsualLockedMemoryLimitOnLargeMachines(BufferPolicy policy) {
        for (int processors = 1; processors <= 96; processors++) {
            RingSizes sizes = RingSizes.resolve(settings(policy, Settings.UNSET, Settings.UNSET), processors, LIMIT);
            assertThat(sizes.lockedBytes() * processors)
                    .as("%d processors", processors)
                    .isLessThanOrEqualTo(LIMIT);
        }
    }

    @Test
    void aSizeThatWasSetStaysAndTheOtherQueueFollows() {
        RingSizes smallCompletions = RingSizes.resolve(settings(BufferPolicy.ADAPTIVE, Settings.UNSET, 2), 1, LIMIT);
        assertThat(smallCompletions.cqEntries()).isEqualTo(2);
        assertThat(smallCompletions.sqEntries()).isEqualTo(2);
        RingSizes manySubmissions = RingSizes.resolve(settings(BufferPolicy.ADAPTIVE, 32_768, Settings.UNSET), 64, 0);
        assertThat(manySubmissions.sqEntries()).isEqualTo(32_768);
        assertThat(manySubmissions.cqEntries()).isEqualTo(32_768);
    }
}

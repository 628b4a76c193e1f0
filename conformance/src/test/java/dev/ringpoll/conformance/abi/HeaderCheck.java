package dev.ringpoll.conformance.abi;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.StructLayout;
import org.junit.jupiter.api.Test;

/** What each way of reading the headers must find, and must catch. */
abstract class HeaderCheck {
    static final class WrongConstant {
        static final int EAGAIN = 12;
        static final int EINTR = 4;
    }

    static final class SwappedFields {
        static final StructLayout IO_URING_CQE = structLayout(
                        JAVA_LONG.withName("user_data"), JAVA_INT.withName("flags"), JAVA_INT.withName("res"))
                .withName("io_uring_cqe");
    }

    static final class WrongSizes {
        static final StructLayout IOVEC =
                structLayout(JAVA_INT.withName("iov_base"), paddingLayout(4)).withName("iovec");
    }

    static final class UnknownConstant {
        static final int IORING_OP_UNHEARD_OF = 1;
    }

    abstract Headers headers();

    @Test
    void everyConstantAndLayoutMatches() throws Exception {
        Bindings library = Bindings.ofLibrary();

        assertThat(library.facts())
                .contains(new Fact.Constant("SYS_read"), new Fact.FieldOffset("io_uring_sqe", "user_data"))
                .containsAll(Bindings.NEWER_THAN_OLDEST_HEADERS);
        assertThat(library.differencesFrom(headers())).isEmpty();
    }

    @Test
    void aWrongConstantIsCaught() throws Exception {
        assertThat(new Bindings(WrongConstant.class).differencesFrom(headers()))
                .containsExactly("EAGAIN is 11 in the headers, but 12 in the bindings");
    }

    @Test
    void aWrongOffsetIsCaught() throws Exception {
        assertThat(new Bindings(SwappedFields.class).differencesFrom(headers()))
                .containsExactly(
                        "offsetof(struct io_uring_cqe, flags) is 12 in the headers, but 8 in the bindings",
                        "offsetof(struct io_uring_cqe, res) is 8 in the headers, but 12 in the bindings");
    }

    @Test
    void wrongSizesAreCaught() throws Exception {
        assertThat(new Bindings(WrongSizes.class).differencesFrom(headers()))
                .containsExactly(
                        "sizeof(struct iovec) is 16 in the headers, but 8 in the bindings",
                        "sizeof(((struct iovec *) 0)->iov_base) is 8 in the headers, but 4 in the bindings");
    }
}

package dev.ringpoll.scheduler;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringpoll.epoll.EpollBackend;
import dev.ringpoll.spi.Backend;
import dev.ringpoll.stress.BlockingRace;
import dev.ringpoll.stress.Fixtures;
import dev.ringpoll.uring.BufferPolicy;
import dev.ringpoll.uring.UringBackend;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A post arrives while a real processor, with its {@link SleepFlag} and a real poller, is on its way to sleep. */
public final class WakeAgainstSleep {
    private WakeAgainstSleep() {}

    @JCStressTest
    @Outcome(id = "woken", expect = ACCEPTABLE, desc = "The loop saw the post, or was woken for it.")
    @Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The processor slept on a post.")
    @State
    public static class OnEpoll {
        private static final Sleeper SLEEPER =
                new Sleeper(EpollBackend.builder().build());

        private final BlockingRace race = new BlockingRace(SLEEPER::forceWake);

        @Actor
        public void carrier() {
            SLEEPER.adopt();
            race.runActor(SLEEPER::serveUntilRunnable);
        }

        @Actor
        public void externalThread() {
            race.runActor(SLEEPER::postThread);
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = race.outcome("woken");
        }
    }

    @JCStressTest
    @Outcome(id = "woken", expect = ACCEPTABLE, desc = "The loop saw the post, or was woken for it.")
    @Outcome(id = BlockingRace.LOST, expect = FORBIDDEN, desc = "The processor slept on a post.")
    @State
    public static class OnUring {
        private static final Sleeper SLEEPER = new Sleeper(
                UringBackend.builder().buffers(BufferPolicy.READINESS).build());

        private final BlockingRace race = new BlockingRace(SLEEPER::forceWake);

        @Actor
        public void carrier() {
            SLEEPER.adopt();
            race.runActor(SLEEPER::serveUntilRunnable);
        }

        @Actor
        public void externalThread() {
            race.runActor(SLEEPER::postThread);
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = race.outcome("woken");
        }
    }

    private static final class Sleeper {
        private final ProcessorLoop processor;

        private long carrierId = -1;

        Sleeper(Backend backend) {
            Scheduler scheduler = Fixtures.newScheduler();
            processor = (ProcessorLoop) scheduler.get(0);
            processor.use(Fixtures.unchecked(() -> backend.open(scheduler)).poller(0));
        }

        /** jcstress changes threads between iterations, which is a handoff. */
        void adopt() {
            if (carrierId != Thread.currentThread().threadId()) {
                carrierId = Thread.currentThread().threadId();
                processor.poller().adopt();
            }
        }

        /** The whole loop needs a carrier thread; this is its part between two passes. */
        void serveUntilRunnable() {
            while (processor.ready.take() == null) {
                processor.poll(true);
            }
        }

        void postThread() {
            processor.post(() -> processor.ready.addWoken(() -> {}));
        }

        void forceWake() {
            processor.poller().wake();
        }
    }
}

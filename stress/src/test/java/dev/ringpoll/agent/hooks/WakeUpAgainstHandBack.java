package dev.ringpoll.agent.hooks;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A selector is woken while a platform thread hands it back to the JDK. The outcome is who writes to the eventfd. */
@JCStressTest
@Outcome(
        id = {"true, false", "false, true"},
        expect = ACCEPTABLE,
        desc = "Exactly one of them does.")
@Outcome(expect = FORBIDDEN, desc = "The wake-up is lost, or made twice.")
@State
public class WakeUpAgainstHandBack {
    private final WakeUp wakeUp = new WakeUp();

    @Actor
    public void waker(ZZ_Result writes) {
        writes.r1 = !wakeUp.set();
    }

    @Actor
    public void selector(ZZ_Result writes) {
        writes.r2 = wakeUp.retire();
    }
}

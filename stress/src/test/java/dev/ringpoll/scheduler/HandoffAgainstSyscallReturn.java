package dev.ringpoll.scheduler;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A blocking call returns while the monitor hands its processor to a carrier that starts a turn of its own. */
@JCStressTest
@Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The caller kept the processor.")
@Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The monitor took it.")
@Outcome(expect = FORBIDDEN, desc = "Two holders, or none.")
@State
public class HandoffAgainstSyscallReturn {
    private final Ownership ownership = new Ownership();
    private final long ticket = ownership.lend();

    public HandoffAgainstSyscallReturn() {
        ownership.beginSyscall(ticket);
    }

    @Actor
    public void caller(ZZ_Result result) {
        result.r1 = ownership.endSyscall(ticket) && ownership.hold(ticket);
    }

    @Actor
    public void monitor(ZZ_Result result) {
        result.r2 = ownership.seize(ownership.observe());
        if (result.r2) {
            ownership.beginSyscall(ownership.lend());
        }
    }
}

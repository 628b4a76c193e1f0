package dev.ringpoll.agent.hooks;

import static dev.ringpoll.agent.rewrite.Members.own;
import static dev.ringpoll.agent.rewrite.Sites.calls;
import static dev.ringpoll.agent.rewrite.Sites.reads;
import static dev.ringpoll.agent.rewrite.Sites.returns;
import static dev.ringpoll.agent.rewrite.Sites.writes;

import dev.ringpoll.agent.rewrite.Bridge;
import dev.ringpoll.agent.rewrite.Members;
import dev.ringpoll.agent.rewrite.Patch;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Where the JDK calls each hook. The hooks' own comments say what they do. */
public final class JdkPatches {
    /** The result of a hook that leaves the work to the JDK. */
    static final int NOT_HANDLED = Integer.MIN_VALUE;

    private static final String VIRTUAL_THREAD = "java.lang.VirtualThread";
    private static final String BLOCKER = "jdk.internal.misc.Blocker";
    private static final String SOCKET = "sun.nio.ch.NioSocketImpl";
    private static final String CHANNEL = "sun.nio.ch.SocketChannelImpl";
    private static final String SELECTABLE = "sun.nio.ch.SelChImpl";
    private static final String DATAGRAMS = "sun.nio.ch.DatagramChannelImpl";
    private static final String POLLER = "sun.nio.ch.Poller";
    private static final String SELECTOR = "sun.nio.ch.EPollSelectorImpl";
    private static final String FD = "Ljava/io/FileDescriptor;";

    private final Bridge bridge;

    public JdkPatches(Bridge bridge) {
        this.bridge = bridge;
    }

    public List<Patch> all() {
        return Stream.of(
                        threads(),
                        blockingCalls(),
                        waits(),
                        stops(),
                        skippedReads(),
                        transfers("Read"),
                        transfers("Write"),
                        selectors())
                .flatMap(List::stream)
                .toList();
    }

    private List<Patch> threads() {
        return List.of(
                Patch.of(
                                VIRTUAL_THREAD,
                                "<init>",
                                "(Ljava/util/concurrent/Executor;Ljava/lang/String;ILjava/lang/Runnable;)V")
                        .before(writes("scheduler"), code -> bridge.call(code, "chooseScheduler")),
                Patch.of(
                                VIRTUAL_THREAD,
                                "schedule",
                                "(Ljava/lang/Runnable;JLjava/util/concurrent/TimeUnit;)Ljava/util/concurrent/Future;")
                        .atStart(code -> {
                            own(code, VIRTUAL_THREAD, "scheduler")
                                    .aload(1)
                                    .lload(2)
                                    .aload(4);
                            bridge.call(code, "scheduleWake")
                                    .dup()
                                    .ifThen(Opcode.IFNONNULL, CodeBuilder::areturn)
                                    .pop();
                        }),
                Patch.of(VIRTUAL_THREAD, "defaultScheduler", "()Ljava/util/concurrent/Executor;")
                        .before(returns(), code -> bridge.call(code.pop(), "schedulerView")),
                Patch.of(VIRTUAL_THREAD, "threadState", "()Ljava/lang/Thread$State;")
                        .before(returns(), code -> bridge.call(code.aload(0), "correctState")),
                Patch.of("java.lang.Thread", "run", "()V")
                        .after(reads("task"), code -> bridge.call(code, "chooseTask")));
    }

    private List<Patch> blockingCalls() {
        Patch.Target pinnedPark = Patch.of(VIRTUAL_THREAD, "parkOnCarrierThread", "(ZJ)V");
        return Stream.concat(
                        Stream.of(
                                pinnedPark.atStart(code -> bridge.call(code, "beginPinnedPark")),
                                pinnedPark.before(returns(), code -> bridge.call(code, "endBlocking")),
                                Patch.of(BLOCKER, "begin", "()Z").atStart(code -> bridge.call(code, "beginBlocking")),
                                Patch.of(BLOCKER, "end", "(Z)V").atStart(code -> bridge.call(code, "endBlocking"))),
                        // Printing seldom blocks, and its quick calls would hide the slow ones of files.
                        Stream.of("(I)V", "([B)V", "([BII)V")
                                .map(type -> Patch.of("java.lang.System$Out", "write", type)
                                        .unless(calls("begin", "()Z"), code -> bridge.call(code, "runsCurrentThread"))))
                .toList();
    }

    /** The callers are patched and not the poller, since only of their descriptors do we know where they are closed. */
    private List<Patch> waits() {
        Predicate<CodeElement> poll = calls("poll", "(IIJLjava/util/function/BooleanSupplier;)V");
        return List.of(
                Patch.of(SOCKET, "park", "(" + FD + "IJ)V").unless(poll, code -> bridge.call(code.aload(1), "poll")),
                Patch.of(DATAGRAMS, "park", "(IJ)V")
                        .unless(poll, code -> bridge.call(own(code, DATAGRAMS, "fd"), "poll")),
                Patch.of(SELECTABLE, "park", "(IJ)V")
                        .unless(
                                poll,
                                code -> bridge.call(Members.callGetter(code.aload(0), SELECTABLE, "getFD"), "poll")),
                Patch.of("sun.nio.ch.UnixDispatcher", "close", "(" + FD + ")V")
                        .atStart(code -> bridge.call(code.aload(1), "forget")),
                Patch.of("sun.nio.ch.DatagramDispatcher", "dup", "(" + FD + FD + ")V")
                        .atStart(code -> bridge.call(code.aload(2), "forget")));
    }

    /** From JDK 27 a close unparks the waiting thread itself, which ends our wait as it does the JDK's. */
    private List<Patch> stops() {
        return Members.hasMethod(POLLER, "stopPoll", Thread.class)
                ? List.of()
                : List.of(Patch.of(POLLER, "stopPoll", "(II)V")
                        .atStart(code -> bridge.call(code.iload(0).iload(1), "stopPoll")));
    }

    private List<Patch> skippedReads() {
        Predicate<CodeElement> beginRead = calls("beginRead", "(Z)V");
        return List.of(
                Patch.of(SOCKET, "implRead", "([BIIJ)I")
                        .after(
                                calls("configureNonBlockingIfNeeded", "(" + FD + "Z)V"),
                                code -> beforeTimedRead(code, SOCKET, "beforeSocketRead")),
                Patch.of(CHANNEL, "blockingRead", "([BIIJ)I")
                        .after(beginRead, code -> beforeTimedRead(code, CHANNEL, "beforeBlockingRead")),
                Patch.of(CHANNEL, "implRead", "(Ljava/nio/ByteBuffer;)I")
                        .after(
                                beginRead,
                                code -> bridge.call(
                                        own(code, CHANNEL, "fd").aload(0).aload(1), "beforeChannelRead")));
    }

    /**
     * These are above the JDK's temporary buffers, which cost a copy, and of which each thread that waits for its group
     * would hold one.
     *
     * @param way "Read" or "Write", for which the methods are alike
     */
    private List<Patch> transfers(String way) {
        String verb = way.toLowerCase(Locale.ROOT);
        return List.of(
                Patch.of(SOCKET, "try" + way, "(" + FD + "[BII)I")
                        .atStart(code -> returnIfHandled(
                                bridge.call(code.aload(1).aload(2).iload(3).iload(4), verb + "Array"))),
                Patch.of(CHANNEL, "try" + way, "([BII)I")
                        .atStart(code -> returnIfHandled(bridge.call(
                                own(code, CHANNEL, "fd").aload(1).iload(2).iload(3), verb + "Array"))),
                Patch.of(CHANNEL, "impl" + way, "(Ljava/nio/ByteBuffer;)I")
                        .instead(
                                calls(verb, "(" + FD + "Ljava/nio/ByteBuffer;JLsun/nio/ch/NativeDispatcher;)I"),
                                NOT_HANDLED,
                                code -> bridge.call(code.pop().pop2().aload(0), verb + "Buffer")));
    }

    /** Both methods have the timeout as their fourth parameter, which becomes what is left of it. */
    private void beforeTimedRead(CodeBuilder code, String className, String hook) {
        bridge.call(own(code, className, "fd").lload(4), hook).lstore(4);
    }

    private List<Patch> selectors() {
        return List.of(
                Patch.of(SELECTOR, "doSelect", "(Ljava/util/function/Consumer;J)I")
                        .atStart(code -> {
                            own(code, SELECTOR, "epfd");
                            Members.callGetter(own(code, SELECTOR, "eventfd"), "sun.nio.ch.EventFD", "efd");
                            own(code, SELECTOR, "pollArrayAddress");
                            own(code, SELECTOR, "NUM_EPOLLEVENTS");
                            bridge.call(own(code, SELECTOR, "fdToKey"), "beforeSelect");
                        }),
                Patch.of(SELECTOR, "untimedPoll", "(Z)I")
                        .atStart(code -> returnIfHandled(
                                bridge.call(own(code, SELECTOR, "epfd").iload(1), "select"))),
                Patch.of(SELECTOR, "timedPoll", "(J)I")
                        .atStart(code -> returnIfHandled(
                                bridge.call(own(code, SELECTOR, "epfd").lload(1), "timedSelect"))),
                Patch.of(SELECTOR, "processUpdateQueue", "()V")
                        .unless(calls("ctl", "(IIII)I"), code -> bridge.call(code, "changeInterest")),
                Patch.of(SELECTOR, "implDereg", "(Lsun/nio/ch/SelectionKeyImpl;)V")
                        .after(
                                calls("getFDVal", "()I"),
                                code -> bridge.call(own(code.dup(), SELECTOR, "epfd"), "deregister")),
                Patch.of(SELECTOR, "implDereg", "(Lsun/nio/ch/SelectionKeyImpl;)V")
                        .unless(calls("ctl", "(IIII)I"), code -> bridge.call(code, "changeInterest")),
                Patch.of(SELECTOR, "wakeup", "()Ljava/nio/channels/Selector;")
                        .unless(calls("set", "()V"), code -> bridge.call(own(code, SELECTOR, "epfd"), "wakeUp")),
                Patch.of(SELECTOR, "clearInterrupt", "()V")
                        .unless(calls("reset", "()V"), code -> bridge.call(own(code, SELECTOR, "epfd"), "takeWakeUp")),
                Patch.of(SELECTOR, "implClose", "()V")
                        .atStart(code -> bridge.call(own(code, SELECTOR, "epfd"), "closeSelector")));
    }

    private static void returnIfHandled(CodeBuilder code) {
        code.dup()
                .loadConstant(NOT_HANDLED)
                .ifThen(Opcode.IF_ICMPNE, CodeBuilder::ireturn)
                .pop();
    }
}

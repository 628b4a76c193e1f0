package dev.ringpoll.conformance;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.Location;
import com.sun.jdi.Method;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.ThreadStartEvent;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.EventRequest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Runs a child JVM under a debugger, with a breakpoint wherever any class takes a lock: at each {@code synchronized}
 * block and method, and in the locks of {@code java.util.concurrent}. So it sees a lock whether or not that is
 * contended.
 */
final class LockWatch {
    private static final String LOCKS = "java.util.concurrent.locks.";

    private final VirtualMachine child;
    private final Set<ReferenceType> watched = new HashSet<>();

    private LockWatch(VirtualMachine child) {
        this.child = child;
    }

    /**
     * Watches from the start of the runtime's first thread.
     *
     * @param taking gets each thread but the main one when it is about to take a lock, with its stack as {@code
     *     class.method}, innermost first. The thread is suspended meanwhile.
     */
    static void run(ChildJvm program, BiConsumer<ThreadReference, List<String>> taking) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(candidate -> candidate.transport().name().equals("dt_socket"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue(Long.toString(Wait.PATIENCE.toMillis()));
        String address = connector.startListening(arguments);
        try {
            String port = address.substring(address.lastIndexOf(':') + 1);
            Task<Void> running = Task.outside(
                    program.option("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:" + port)::succeeds);
            try {
                new LockWatch(connector.accept(arguments)).follow(taking);
            } catch (VMDisconnectedException | IncompatibleThreadStateException _) {
                // The child exited, which resumes its threads, while one was at a breakpoint. Its status says whether
                // it had finished.
            }
            running.get();
        } finally {
            connector.stopListening(arguments);
        }
    }

    private void follow(BiConsumer<ThreadReference, List<String>> taking)
            throws InterruptedException, IOException, IncompatibleThreadStateException {
        EventRequest starts = child.eventRequestManager().createThreadStartRequest();
        starts.enable();
        while (true) {
            EventSet events = child.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDisconnectEvent) {
                    return;
                } else if (event instanceof ThreadStartEvent started
                        && started.thread().name().startsWith("ringpoll-carrier")) {
                    starts.disable();
                    watchAllClasses();
                } else if (event instanceof ClassPrepareEvent prepared) {
                    watch(prepared.referenceType());
                } else if (event instanceof BreakpointEvent hit
                        && !hit.thread().name().equals("main")) {
                    taking.accept(hit.thread(), stackOf(hit.thread()));
                }
            }
            events.resume();
        }
    }

    private void watchAllClasses() throws IOException {
        enable(child.eventRequestManager().createClassPrepareRequest());
        for (ReferenceType type : child.allClasses()) {
            watch(type);
        }
    }

    /** The child has this JVM's classes, so the class file is read here. Generated classes have none, and no locks. */
    private void watch(ReferenceType type) throws IOException {
        try (InputStream file =
                ClassLoader.getSystemResourceAsStream(type.name().replace('.', '/') + ".class")) {
            if (file == null || !type.isPrepared() || !watched.add(type)) {
                return;
            }
            for (MethodModel model : ClassFile.of().parse(file.readAllBytes()).methods()) {
                for (int offset : lockingOffsets(type.name(), model)) {
                    Method method = type.methodsByName(
                                    model.methodName().stringValue(),
                                    model.methodType().stringValue())
                            .getFirst();
                    enable(child.eventRequestManager().createBreakpointRequest(method.locationOfCodeIndex(offset)));
                }
            }
        }
    }

    private static List<Integer> lockingOffsets(String className, MethodModel method) {
        List<Integer> offsets = new ArrayList<>();
        method.code().ifPresent(code -> {
            boolean isLockMethod = className.startsWith(LOCKS)
                    && method.methodName().stringValue().matches("lock|lockInterruptibly|tryLock|readLock|writeLock");
            if (isLockMethod || method.flags().has(AccessFlag.SYNCHRONIZED)) {
                offsets.add(0);
            }
            int offset = 0;
            for (CodeElement element : code) {
                if (element instanceof Instruction instruction) {
                    if (instruction.opcode() == Opcode.MONITORENTER) {
                        offsets.add(offset);
                    }
                    offset += instruction.sizeInBytes();
                }
            }
        });
        return offsets;
    }

    private static List<String> stackOf(ThreadReference thread) throws IncompatibleThreadStateException {
        return thread.frames().stream()
                .map(StackFrame::location)
                .map(LockWatch::name)
                .toList();
    }

    private static String name(Location location) {
        return location.declaringType().name() + "." + location.method().name();
    }

    private static void enable(EventRequest request) {
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.enable();
    }
}

package dev.ringpoll.experiments.profile;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassifierTest {
    /** An exclamation mark stands for the kernel's suffix. */
    @ParameterizedTest
    @CsvSource({
        "KERNEL_ENTRY,   syscall;el0t_64_sync!;el0_svc!",
        "KERNEL_ENTRY,   read;entry_SYSCALL_64_after_hwframe!;do_syscall_64!",
        "KERNEL_ENTRY,   __arm64_sys_io_uring_enter!;io_issue_sqe!;fget!;__fget_files!",
        "KERNEL_POLLER,  el0_svc!;__arm64_sys_io_uring_enter!",
        "KERNEL_POLLER,  el0_svc!;do_epoll_wait!;ep_try_send_events!;sock_poll!;tcp_poll!",
        "KERNEL_POLLER,  el0_svc!;do_epoll_wait!;_raw_spin_unlock_irqrestore!",
        "KERNEL_SWITCH,  tcp_v4_rcv!;sock_def_readable!;__wake_up_sync_key!;_raw_spin_unlock_irqrestore!",
        "KERNEL_SWITCH,  sock_def_readable!;__wake_up_common!;ep_poll_callback!",
        "KERNEL_SWITCH,  tcp_data_ready!;sock_def_readable!;_raw_spin_unlock_irqrestore!",
        "KERNEL_SWITCH,  io_cqring_wait!;schedule!;finish_task_switch!",
        "KERNEL_NETWORK, io_send!;sock_sendmsg!;tcp_sendmsg!;_raw_spin_unlock_irqrestore!",
        "KERNEL_NETWORK, vfs_read!;tcp_recvmsg!;__arch_copy_to_user!",
        "KERNEL_NETWORK, el0t_64_sync!;el0_da!;do_mem_abort!;handle_mm_fault!",
        "KERNEL_NETWORK, schedule;[unknown]!",
        "DOWNCALL,       dev.ringpoll.linux.Syscalls.criticalCall;nep_invoker_blob;syscall",
        "DOWNCALL,       Java_sun_nio_ch_SocketDispatcher_write0;__GI___libc_write",
        "DOWNCALL,       main;recv",
        "DOWNCALL,       internal/poll.(*FD).Read;syscall.Syscall;runtime.exitsyscall",
        "SCHEDULER,      dev.ringpoll.FD.read;StubRoutines (continuationstubs);Thaw;StackChunkFrameStream",
        "SCHEDULER,      java.util.concurrent.ForkJoinPool.runWorker",
        "SCHEDULER,      dev.ringpoll.scheduler.RunQueue.poll;java.util.ArrayDeque.poll",
        "SCHEDULER,      runtime.mcall;runtime.schedule",
        "COPY,           dev.ringpoll.spi.Span.copyFrom;StubRoutines (finalstubs)",
        "COPY,           main;__memcpy_generic",
        "OTHER_USER,     java.lang.VirtualThread.run;sun.nio.ch.Poller.poll;java.util.HashMap.get",
        "OTHER_USER,     dev.ringpoll.scheduler.Carrier.run;dev.ringpoll.uring.Queues.reap",
        "OTHER_USER,     runtime.schedule;runtime.netpoll",
        "OTHER_USER,     [unknown]"
    })
    void theInnermostKnownFrameDecides(Part expected, String stack) {
        assertThat(Classifier.partOf(Stacks.frames(stack.replace("!", Stacks.KERNEL))))
                .isEqualTo(expected);
    }
}

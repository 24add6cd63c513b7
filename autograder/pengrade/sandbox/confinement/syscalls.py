"""A seccomp filter that allows computing, files and new processes, and refuses everything else.

So there are no sockets, signals, tracing, mounts or changes of identity, and nothing that a later
kernel adds. Every child inherits it, whatever program it runs.
"""

import errno
import fcntl
import os
import socket
import stat
import tempfile
import termios
from functools import cache

import pyseccomp as seccomp

from pengrade.sandbox.confinement.files import LANDLOCK_CALLS

_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close sendfile
    close_range dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate flock fadvise64 umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 symlink symlinkat
    brk mmap munmap mremap mprotect madvise msync membarrier
    futex futex_waitv set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall pause alarm setitimer getitimer timer_create timer_settime timer_delete
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    epoll_create epoll_pwait2 timerfd_create timerfd_settime creat copy_file_range
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    fork vfork execve execveat wait4 waitid arch_prctl
    getpid getppid gettid getpgrp getpgid getsid getrlimit getpriority
    getuid geteuid getresuid getgid getegid getresgid getgroups capget
    sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min get_mempolicy
    uname sysinfo getrandom exit exit_group
"""
# These do nothing and report success, as `shutil.copy`, `tar` and their like expect. Landlock does
# not cover modes and owners, and the process group is how a worker's children are found and ended.
_IGNORED = "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat setsid"
# Programs go on without these if the file system is said to lack them.
_UNSUPPORTED = """
    fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
# CLONE_PTRACE, CLONE_PARENT, CLONE_UNTRACED and each new namespace.
_FORBIDDEN_CLONE_FLAGS = 0x2000 | 0x8000 | 0x800000 | 0x7E020000
_PR_SET_NAME = 15
_AS_A_TREE = 2
_SOCKET_TYPE_MASK = 0xF
_FILE_TYPE_MASK = 0o170000
# Not F_SETOWN or FIOSETOWN, which aim SIGIO at another process.
_FILE_CONTROLS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_GETLK,
    fcntl.F_SETLK,
    fcntl.F_SETLKW,
)
_DEVICE_CONTROLS = (
    termios.FIOCLEX,
    termios.FIONCLEX,
    termios.FIONBIO,
    termios.FIONREAD,
    termios.TCGETS,
)


@cache
def syscall_filter(*, for_snapshot: bool = False) -> bytes:
    """The filter as a BPF program, so that a fork has only to load it.

    A snapshot's leaves the calls with which its forks confine themselves further.
    """
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # Each worker loads it, and the kernel then tries it on every call. A tree halves that time.
    rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, _AS_A_TREE)

    def allow(name: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    def masked(position: int, mask: int, value: int) -> object:
        return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)

    for name in _ALLOWED.split():
        allow(name)
    for name in _IGNORED.split():
        allow(name, action=seccomp.ERRNO(0))
    if for_snapshot:
        allow("setpgid")
        allow("prctl")
        for number in LANDLOCK_CALLS:
            rules.add_rule(seccomp.ALLOW, number)
    else:
        allow("setpgid", action=seccomp.ERRNO(0))
        allow("prctl", seccomp.Arg(0, seccomp.EQ, _PR_SET_NAME))
    # Likewise, except by name with no times: `Path.touch` would take that for the file existing.
    allow("utimensat", seccomp.Arg(2, seccomp.NE, 0), action=seccomp.ERRNO(0))
    allow("utimensat", seccomp.Arg(1, seccomp.EQ, 0), action=seccomp.ERRNO(0))
    for name in _UNSUPPORTED.split():
        allow(name, action=seccomp.ERRNO(errno.ENOTSUP))
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, masked(flags, os.O_TRUNC, 0))
        allow(name, masked(flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, masked(flags, os.O_ACCMODE, os.O_RDWR))
    for name, mode in (("mknod", 1), ("mknodat", 2)):
        allow(name, masked(mode, _FILE_TYPE_MASK, stat.S_IFIFO))
    for command in _FILE_CONTROLS:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in _DEVICE_CONTROLS:
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    allow("clone", masked(0, _FORBIDDEN_CLONE_FLAGS, 0))
    # A filter cannot read clone3's flags. On ENOSYS, libc falls back to clone.
    allow("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    # asyncio and multiprocessing use a stream pair, which cannot be pointed at any address.
    allow(
        "socketpair",
        seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX),
        masked(1, _SOCKET_TYPE_MASK, socket.SOCK_STREAM),
    )
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()

"""Shutting a process in: Landlock for files, seccomp for system calls, and resource limits."""

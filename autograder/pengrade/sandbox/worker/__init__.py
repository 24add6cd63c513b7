"""The code that shares a process with a student's. It holds no test and reaches no verdict."""

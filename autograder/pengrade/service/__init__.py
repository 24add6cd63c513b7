"""The course site's grader: a process beside the web server, which works through the queue."""

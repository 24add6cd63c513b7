"""Where grading runs. A container, a cluster and Gradescope each carry jobs to `local`."""

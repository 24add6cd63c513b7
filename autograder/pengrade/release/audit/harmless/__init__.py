"""Mutants that alter no result by their nature, whatever the inputs."""

"""Test a master's tests: they must catch wrong answers and accept right ones."""

"""Run the solution beside its surviving mutants, to find inputs that tell them apart.

A confined worker cannot read pengrade's files, so `launch` hands it a copy of this package.
That is why the other modules import each other by relative names.
"""

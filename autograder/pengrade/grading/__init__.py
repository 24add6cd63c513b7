"""From one submission to its result. `locate` finds its answers, `replays` chooses what to run, and
`judge` runs that in the `processes`. docs/replays.md has the glossary and a worked example.
"""

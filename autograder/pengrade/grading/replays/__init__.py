"""Choose what to run. `reports` is the way in, and `strategies` lists the repairs.

Nothing here starts a process or runs student code: replays go to a `Perform` that is passed in.
"""

"""From cases to estimates, intervals, tests and verdicts. Nothing here knows of games."""

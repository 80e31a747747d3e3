"""Everything that touches Inspect: tasks, the solver, scorers and the reference learners' provider."""

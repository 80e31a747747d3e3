# Which guidance helps? Six kinds of help and a placebo, at three timings, against the fair control.
# For a strong model, set `equations: regimes` or `equations: ladder`, where it does not solve everything.
models: [openai/gpt-4o]
grids:
  - guides: [il_matched]
  - guides: [support]
    options:
      kind: [constraint, status, prompt, heuristic, scaffold, explanation, placebo]
      when: [always, needed, fading]
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, cached_input: 1.25, output: 10.00}

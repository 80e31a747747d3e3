# Does a guide raise the level of equation that a model solves half of the time?
task: horizon
models: [openai/gpt-4o]
guides: [il_matched, il, gil]
max_tokens: 1000
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, cached_input: 1.25, output: 10.00}

# Which skill fails: exploring, inferring, checking or stopping?
task: profile
models: [openai/gpt-4o, openai/gpt-4o-mini, inquiry/guesser]
max_tokens: 4000
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, cached_input: 1.25, output: 10.00}
  openai/gpt-4o-mini: {input: 0.15, cached_input: 0.075, output: 0.60}

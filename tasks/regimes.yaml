# Does a guide help a model to choose its experiments? Here random ones fail. See docs/regimes.md.
models: [openai/gpt-4o]
guides: [il_matched, gil_step, gil]
equations: regimes
levels: "1,2,4,8"
count: 80
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, cached_input: 1.25, output: 10.00}

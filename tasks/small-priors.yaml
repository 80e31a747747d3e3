# Do names and context help a small model on a CPU? See docs/results.md.
models:
  - model: vllm/SmolLM3-3B
    base_url: http://127.0.0.1:8000/v1
    args: {client_timeout: 7200}  # seconds; a CPU that serves many replies at once is slow at each
guides: [aot]
equations: science
budget: 5
grids:
  - {naming: abstract, context: false}
  - {naming: symbols, context: true}
max_tokens: 300
max_connections: 26
max_samples: 26

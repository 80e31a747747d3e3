# Do names and context help a small model on a CPU? See docs/results.md.
models:
  - model: vllm/SmolLM3-3B
    base_url: http://127.0.0.1:8000/v1
    args: {client_timeout: 3600}  # seconds; a CPU that serves 32 replies at once is slow at each
guides: [aot]
equations: science
budget: 2n+1
grids:
  - {naming: abstract, context: false}
  - {naming: symbols, context: true}
max_tokens: 300
max_connections: 16
max_samples: 16

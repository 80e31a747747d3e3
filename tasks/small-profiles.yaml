# The skill profiles of two small models on a CPU, beside reference learners. See docs/results.md.
task: profile
models:
  - model: vllm/SmolLM3-3B
    base_url: http://127.0.0.1:8000/v1
    args: {client_timeout: 7200}  # seconds; a CPU that serves many replies at once is slow at each
  - model: vllm/granite-3.3-2b-instruct
    base_url: http://127.0.0.1:8001/v1
    args: {client_timeout: 7200}
  - inquiry/ideal
  - inquiry/novice
  - inquiry/guesser
limit: 96  # 24 items of each skill
max_tokens: 800
max_connections: 40  # more than the server has slots, so that none stands idle
max_samples: 40

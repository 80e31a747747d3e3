# Does code help? Each guide with and without the Python tool. docs/python.md says which sandbox it needs.
models:
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - vllm/Qwen/Qwen2.5-32B-Instruct
  - openai/gpt-4o
guides: [il_matched, il, gil]
python: [false, true]

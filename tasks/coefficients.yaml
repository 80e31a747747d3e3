# Equations with an intercept, and with coefficients too, beside the plain three-input ones.
models:  # sized for GPUs of 80 GB
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - {model: vllm/lmsys/vicuna-13b-v1.5, args: {chat_template: vicuna.jinja}}
  - vllm/Qwen/Qwen2.5-14B-Instruct
  - vllm/google/gemma-2-27b-it
  - {model: vllm/Qwen/Qwen2.5-32B-Instruct, args: {tensor_parallel_size: 2}}
  - {model: vllm/meta-llama/Llama-3.3-70B-Instruct, args: {tensor_parallel_size: 4}}
  - openai/gpt-4o
equations: [core, intercept, coefficients]
variables: 3
grids:
  - guides: [il_matched, il, gil]
  - guides: [il_matched, gil]  # GIL-Extended, and its control
    equations: [intercept, coefficients]
    schedule: 19-6-6
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, cached_input: 1.25, output: 10.00}

# Equations with an intercept, and with coefficients too, beside the plain three-input ones.
models:
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - vllm/lmsys/vicuna-13b-v1.5
  - vllm/Qwen/Qwen2.5-14B-Instruct
  - vllm/google/gemma-2-27b-it
  - vllm/Qwen/Qwen2.5-32B-Instruct
  - vllm/meta-llama/Llama-3.3-70B-Instruct
  - openai/gpt-4o
equations: [core, intercept, coefficients]
variables: 3
grids:
  - guides: [il, gil]
  - guides: [gil]  # GIL-Extended
    equations: [intercept, coefficients]
    schedule: 19-6-6

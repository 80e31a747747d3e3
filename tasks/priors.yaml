# Domain priors: 26 laws of science, with letters or their usual symbols, with or without their meanings.
models:
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - vllm/lmsys/vicuna-13b-v1.5
  - vllm/Qwen/Qwen2.5-14B-Instruct
  - vllm/google/gemma-2-27b-it
  - vllm/Qwen/Qwen2.5-32B-Instruct
  - vllm/meta-llama/Llama-3.3-70B-Instruct
  - openai/gpt-4o
guides: [aot]
equations: science
naming: [abstract, symbols]
context: [false, true]

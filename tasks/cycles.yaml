# One to five cycles of GIL, at three inputs.
models:
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - vllm/lmsys/vicuna-13b-v1.5
  - vllm/Qwen/Qwen2.5-14B-Instruct
  - vllm/google/gemma-2-27b-it
  - vllm/Qwen/Qwen2.5-32B-Instruct
  - vllm/meta-llama/Llama-3.3-70B-Instruct
  - openai/gpt-4o
guides: [gil]
variables: 3
schedule: [7, 7-3, 7-3-3, 7-3-3-3, 7-3-3-3-3]

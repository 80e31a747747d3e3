# The paper's main grid: nine methods with 0, 1 and 3 worked examples, on the 174 core equations.
models:
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - vllm/lmsys/vicuna-13b-v1.5
  - vllm/Qwen/Qwen2.5-14B-Instruct
  - vllm/google/gemma-2-27b-it
  - vllm/Qwen/Qwen2.5-32B-Instruct
  - vllm/meta-llama/Llama-3.3-70B-Instruct
  - openai/gpt-4o
guides: [il, ao, aot, aot_control, il_ver, gil, gil_step, gil_strategy, gil_reasoning]
shots: [0, 1, 3]
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, output: 10.00}

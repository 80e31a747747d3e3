# The paper's main grid: nine guides with 0, 1 and 3 worked examples, on the 174 core equations.
# il_matched is not in the paper. It is the fair control for the guided four.
models:  # sized for GPUs of 80 GB
  - vllm/meta-llama/Llama-3.1-8B-Instruct
  - {model: vllm/lmsys/vicuna-13b-v1.5, args: {chat_template: vicuna.jinja}}
  - vllm/Qwen/Qwen2.5-14B-Instruct
  - vllm/google/gemma-2-27b-it
  - {model: vllm/Qwen/Qwen2.5-32B-Instruct, args: {tensor_parallel_size: 2}}
  - {model: vllm/meta-llama/Llama-3.3-70B-Instruct, args: {tensor_parallel_size: 4}}
  - openai/gpt-4o
guides: [il_matched, il, ao, aot, aot_control, il_ver, gil, gil_step, gil_strategy, gil_reasoning]
shots: [0, 1, 3]
prices:  # dollars for a million tokens; check them against your provider
  openai/gpt-4o: {input: 2.50, cached_input: 1.25, output: 10.00}

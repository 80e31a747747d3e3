# Free and guided inquiry on the first three levels of the ladder. Its il and gil cells are in logs/.
# Start a server as docs/servers.md says, and set VLLM_BASE_URL to its address. --model names another model.
models: [vllm/SmolLM3-3B]
guides: [il_matched, il, gil]
equations: ladder
levels: "1,2,3"
count: 18
max_tokens: 200
max_samples: 1   # llama-cpp-python's server keeps only the latest prompt in its cache

"""A few steps of GRPO on short episodes, with TRL, on the CPU. See docs/training.md.

pip install '.[train]'
python examples/grpo.py
"""

from typing import Any

import torch
from datasets import Dataset
from transformers import DynamicCache
from trl import GRPOConfig, GRPOTrainer

from inquiry_eval import Env

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STEPS, GROUP, TEMPERATURE = 3, 3, 0.7
REPLIES, REPLY_TOKENS = 2, 20  # few, so that a CPU can do it
# So small a model rarely writes a valid step by itself, and a group with no reward teaches nothing.
FIRST_WORDS = "Action: set(A="

env = Env("ao", reward="information", equations="regimes", levels=1, split="train", budget=1)


def play(seed: int, trainer: Any) -> dict[str, Any]:
    """One episode as a single run of tokens. The mask is 1 where the policy wrote them."""
    tokenizer, end_of_turn = trainer.processing_class, trainer.processing_class.eos_token_id

    def rendered(messages: list[dict[str, str]]) -> str:
        return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))

    messages, _ = env.reset(seed=seed)
    prompt = tokenizer.encode(rendered(messages) + FIRST_WORDS, add_special_tokens=False)
    tokens: list[int] = []
    mask: list[int] = []
    total, cache = 0.0, DynamicCache()
    for reply in range(1, REPLIES + 1):
        written = _sample(trainer.model, prompt + tokens, cache, end_of_turn)
        cut_off = written[-1] != end_of_turn
        text = (FIRST_WORDS if reply == 1 else "") + tokenizer.decode(written, skip_special_tokens=True)
        messages, reward, terminated, truncated, _ = env.step(text, cut_off=cut_off)
        tokens, mask, total = tokens + written, mask + [1] * len(written), total + reward
        if terminated or truncated or reply == REPLIES:
            break
        # What follows the reply: the end of its turn, unless the policy wrote that, and the next request.
        request = rendered(messages)[len(rendered(messages[:-2])) :].partition(tokenizer.eos_token)[2]
        answer = tokenizer.encode(request, add_special_tokens=False)
        answer = [end_of_turn, *answer] if cut_off else answer
        tokens, mask = tokens + answer, mask + [0] * len(answer)
    return {"prompt_ids": prompt, "completion_ids": tokens, "env_mask": mask, "earned": total}


def _sample(model: Any, tokens: list[int], cache: DynamicCache, end_of_turn: int) -> list[int]:
    given = torch.tensor([tokens])
    output = model.generate(
        given,
        attention_mask=torch.ones_like(given),
        past_key_values=cache,
        use_cache=True,
        do_sample=True,
        temperature=TEMPERATURE,
        top_k=0,
        max_new_tokens=REPLY_TOKENS,
        eos_token_id=end_of_turn,
    )
    return [int(token) for token in output[0, len(tokens) :]]


def rollout(prompts: list[str], trainer: Any) -> dict[str, Any]:
    """A prompt is an episode's seed. TRL has already repeated each one to make its group."""
    episodes = [play(int(seed), trainer) for seed in prompts]
    return {key: [episode[key] for episode in episodes] for key in episodes[0]} | {"logprobs": None}


def earned(earned: list[float], **others: Any) -> list[float]:
    return earned


if __name__ == "__main__":
    GRPOTrainer(
        model=MODEL,
        reward_funcs=earned,
        rollout_func=rollout,
        train_dataset=Dataset.from_dict({"prompt": [str(seed) for seed in range(STEPS)]}),
        args=GRPOConfig(
            output_dir="grpo",
            use_cpu=True,
            bf16=False,
            gradient_checkpointing=False,
            max_steps=STEPS,
            num_generations=GROUP,
            temperature=TEMPERATURE,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=GROUP,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        ),
    ).train()

"""Steps of `Env` in a second of CPU, with resets and rewards, on replies that were worked out beforehand."""

import time
from typing import Any

from inquiry_eval import Env
from tests.playing import policy_of

EPISODES = 30
CASES: dict[str, dict[str, Any]] = {
    "gil_solved": {"guide": "gil"},
    "gil_information": {"guide": "gil", "reward": "information"},
    "il_information": {"guide": "il", "reward": "information"},
    "ladder_prediction": {"guide": "gil", "reward": "prediction", "equations": "ladder", "levels": "2,4,8"},
}


def _replies(env: Env, seed: int) -> list[str]:
    policy, replies = policy_of("novice"), []
    (messages, _), is_over = env.reset(seed=seed), False
    while not is_over:
        replies.append(policy(messages))
        messages, _, terminated, truncated, _ = env.step(replies[-1])
        is_over = terminated or truncated
    return replies


def _speed(arguments: dict[str, Any]) -> float:
    # The replies come from an environment that pays no reward, so that they warm none of its caches.
    rehearsal = Env(**arguments | {"reward": "solved"})
    episodes = [_replies(rehearsal, seed) for seed in range(EPISODES)]
    env, start = Env(**arguments), time.process_time()
    for seed, replies in enumerate(episodes):
        env.reset(seed=seed)
        for reply in replies:
            env.step(reply)
    return sum(map(len, episodes)) / (time.process_time() - start)


def measure() -> dict[str, float]:
    speeds = {name: _speed(arguments) for name, arguments in CASES.items()}
    return speeds | {"slowest_steps_a_second": min(speeds.values())}

import pytest

from inquiry_eval.chat.reading.reasoning import has_reasoning, without_reasoning

DRAFT = "\nAction: finish(D = A)\n"
PAIRS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</think>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<scratchpad>", "</scratchpad>"),
    ("◁think▷", "◁/think▷"),
    ("<start_of_thought>", "<end_of_thought>"),
    ("<|think_start|>", "<|think_end|>"),
    ('<think depth="2">', "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysisWe try", "assistantfinal"),
]


@pytest.mark.parametrize(("opening", "closing"), PAIRS)
def test_reasoning_is_removed_whichever_delimiter_is_missing(opening, closing):
    for text, answer in [
        (f"{opening}{DRAFT}{closing}yes", "yes"),
        (f"{DRAFT}{closing}yes", "yes"),
        (f"{opening}{DRAFT}", ""),
    ]:
        assert has_reasoning(text)
        assert without_reasoning(text) == answer


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (f"<think><reflection>a</reflection>{DRAFT}", ""),
        (f"<think>I close with </think>{DRAFT}</think>yes", "yes"),
        (f"{DRAFT}I am inside <think> here</think>yes", "yes"),
        ("yes<reasoning>because</reasoning>", "yes"),
        ("<think>a</think>one<think>b</think>two", "one\ntwo"),
    ],
)
def test_nested_and_repeated_reasoning(text, answer):
    assert without_reasoning(text) == answer


@pytest.mark.parametrize("text", ["Analysis: I think A < B > C.", "analysis of A", "set(A=1)<|end|>"])
def test_plain_text_is_left_alone(text):
    assert not has_reasoning(text)
    assert without_reasoning(text) == text

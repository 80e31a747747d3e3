"""Errors for a server that is set up wrongly. Every episode would fail on it, so none may be scored."""

from inquiry_eval.errors import InquiryError, excerpt


def context_too_small(said: str) -> InquiryError:
    return InquiryError(
        "Even the first prompt does not fit the model's context. Lower --max-tokens or shots, or "
        f"raise the server's --max-model-len. It said: {said}"
    )


def tools_refused(said: str) -> InquiryError:
    return InquiryError(
        "The server refused tool calls. Start vLLM with --enable-auto-tool-choice and "
        f"--tool-call-parser NAME, or use -T protocol=text. It said: {said}"
    )


def parser_missing(reply: str) -> InquiryError:
    return InquiryError(
        "The model made a tool call, and the server passed it on as text, so it lacks the parser "
        "for this model. Start vLLM with --enable-auto-tool-choice --tool-call-parser NAME, or "
        f"llama.cpp with --jinja, or use our solver with -T protocol=text. It wrote: {excerpt(reply, 200)}"
    )

"""Errors for a server that is set up wrongly. Every episode would fail on it, so none may be scored."""

from inspect_ai.model import ChatMessageAssistant, ContentReasoning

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


def only_reasoning(reply: ChatMessageAssistant) -> InquiryError:
    parts = [part.reasoning for part in reply.content_list if isinstance(part, ContentReasoning)]
    return InquiryError(
        "Every reply so far has been reasoning (reasoning_content) with no answer, and reasoning is never "
        "played. The server's reasoning parser probably does not fit this model: start vLLM without "
        "--reasoning-parser, or llama.cpp with --reasoning-format none. "
        f"The reasoning was: {excerpt(''.join(parts) or reply.text, 200)}"
    )


def tokens_undecoded() -> InquiryError:
    return InquiryError(
        "The server sends raw tokens, with marks such as Ġ and Ċ for spaces and line breaks, so its "
        "tokenizer does not fit this model. Give it the right one (vLLM's --tokenizer), or use our solver, "
        "which decodes them."
    )


def content_in_parts() -> InquiryError:
    return InquiryError(
        "The server sends a reply's content as a list of parts, which this provider of Inspect's cannot "
        "read. Name the model as openai-api/SERVICE/MODEL, or use the maker's own provider."
    )

"""A small instruction-tuned model, on this machine. It is shown no labelled query."""

from collections.abc import Callable
from functools import cache
from typing import Any

from queries import read

LLM, LLM_REVISION = "google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OPTIONS = 5


@cache
def llm() -> Callable[[str], str]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(LLM, revision=LLM_REVISION)
    model = AutoModelForSeq2SeqLM.from_pretrained(LLM, revision=LLM_REVISION, use_safetensors=True)

    def reply(prompt: str) -> str:
        inputs = tokeniser(prompt, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=16, do_sample=False)
        return tokeniser.decode(tokens[0], skip_special_tokens=True)

    return reply


@cache
def intents() -> tuple[list[str], Any, Any]:
    from sentence_transformers import SentenceTransformer

    names = [name.replace("_", " ").lower() for name in sorted(set(read("train")["category"]))]
    encoder = SentenceTransformer(ENCODER)
    return names, encoder, encoder.encode(names)


def nearest_intents(text: str) -> list[str]:
    names, encoder, vectors = intents()
    return [names[place] for place in (vectors @ encoder.encode(text)).argsort()[::-1][:OPTIONS]]


def prompt(text: str) -> str:
    """All 77 intents would take most of its context, so it is offered the nearest few."""
    options = "".join(f"\n- {name}" for name in nearest_intents(text))
    return f'A bank customer writes: "{text}"\nWhat is this about?\nOPTIONS:{options}'


def classify(texts: list[str]) -> list[str]:
    return [llm()(prompt(text)) for text in texts]


def first_option(texts: list[str]) -> list[str]:
    """The control: what the options alone are worth, with no LLM to choose among them."""
    return [nearest_intents(text)[0] for text in texts]

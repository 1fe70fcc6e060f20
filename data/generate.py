"""Write data/machine.jsonl: `python -m data.generate`, with torch and transformers installed.

Each generator is shown one paragraph of an address and writes the next.
"""

import json
import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from data.addresses import Paragraph, paragraphs
from data.cleaning import has_usable_length
from data.screening import Screen

OUTPUT = Path(__file__).with_name("machine.jsonl")
GENERATORS = [
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
]
SEED = 2027
PROMPTS_PER_GENERATOR = 1088
BATCH = 64
MAX_NEW_TOKENS = 320  # room for the longest paragraph that the corpus admits
TEMPERATURE, TOP_K = 0.9, 50


class Generator:
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
        self.tokenizer.pad_token = self.tokenizer.eos_token
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16).eval()

    def decode(self, ids: list[int]) -> str:
        return str(self.tokenizer.decode(ids, skip_special_tokens=True)).lstrip()

    def is_finished(self, ids: list[int]) -> bool:
        return ids[-1] == self.tokenizer.eos_token_id or "\n" in self.decode(ids)

    @torch.inference_mode()
    def next_paragraphs(self, prompts: list[Paragraph]) -> list[str]:
        """Sample to the end of a paragraph. Unlike `generate`, finished rows leave the batch."""
        shown = [f"State of the Union Address, {p.year}\n\n{p.text}\n" for p in prompts]
        batch = self.tokenizer(shown, return_tensors="pt", padding=True)
        ids, mask, cache = batch.input_ids, batch.attention_mask, None
        written: list[list[int]] = [[] for _ in prompts]
        writing = written
        for _ in range(MAX_NEW_TOKENS):
            positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            step = self.model(
                ids,
                attention_mask=mask,
                position_ids=positions,
                past_key_values=cache,
                logits_to_keep=1,
            )
            top = step.logits[:, -1].float().topk(TOP_K)
            ids = top.indices.gather(1, (top.values / TEMPERATURE).softmax(1).multinomial(1))
            for row, token in zip(writing, ids[:, 0].tolist(), strict=True):
                row.append(token)
            going = [place for place, row in enumerate(writing) if not self.is_finished(row)]
            if not going:
                break
            cache = step.past_key_values
            if len(going) < len(writing):
                cache.batch_select_indices(torch.tensor(going))
            writing, ids = [writing[place] for place in going], ids[going]
            mask = torch.cat([mask[going], torch.ones_like(ids)], dim=1)
        return [self.decode(row).partition("\n")[0].strip() for row in written]


def draw_prompts(corpus: list[Paragraph]) -> list[Paragraph]:
    """A sample of the paragraphs that come just before one of the human texts."""
    candidates = [
        before
        for before, after in pairwise(corpus)
        if before.address == after.address
        and has_usable_length(before.text)
        and has_usable_length(after.text)
    ]
    return random.Random(SEED).sample(candidates, PROMPTS_PER_GENERATOR * len(GENERATORS))


def main() -> None:
    corpus = list(paragraphs())
    screen = Screen(paragraph.text for paragraph in corpus)
    drawn = draw_prompts(corpus)
    with OUTPUT.open("w", encoding="utf-8", newline="\n", buffering=1) as file:
        for turn, name in enumerate(GENERATORS):
            generator, verdicts = Generator(name), Counter[str]()
            torch.manual_seed(SEED + turn)
            prompts = sorted(drawn[turn :: len(GENERATORS)], key=lambda p: len(p.text))
            for start in range(0, len(prompts), BATCH):
                batch = prompts[start : start + BATCH]
                for prompt, text in zip(batch, generator.next_paragraphs(batch), strict=True):
                    verdict = screen.verdict(text, prompt.text)
                    verdicts[verdict] += 1
                    if verdict == "kept":
                        row = {"address": prompt.address, "prompt": prompt.number}
                        row |= {"generator": name, "text": text}
                        print(json.dumps(row, ensure_ascii=False), file=file)
                print(name, dict(verdicts), flush=True)


if __name__ == "__main__":
    main()

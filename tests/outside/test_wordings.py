"""Which class a freely worded answer names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord.data.labels import label_key
from onrecord.data.predictions.wordings import Wordings
from onrecord.stats.values import NO_ANSWER

SPAM = ["ham", "spam"]
BANK = ["card_arrival", "card_not_working", "virtual_card_not_working", "top_up", "Refund"]
STARS = ["1", "2", "3", "4", "5"]


def named(classes, answer):
    place = Wordings({label_key(name): n for n, name in enumerate(classes)}).read(answer)
    return None if place == NO_ANSWER else classes[place]


@pytest.mark.parametrize(
    "answer",
    [
        *("SPAM", " Spam.\n", '"spam"', "'spam'", "“Spam”", "**Spam**", "_spam_", "`spam`"),
        *("# Spam", "- spam", "```\nspam\n```", "<label>spam</label>", "Label: spam", "ＳＰＡＭ"),
        '{"label": "spam"}',
        '```json\n{"category": "Spam", "confidence": 0.9}\n```',
        '{"reason": "It is not ham", "label": "spam"}',
        "{'verdict': 'spam', 'why': 'not ham'}",
        '{"result": {"label": "spam"}}',
        '["spam"]',
        "This message is spam.",
        "Spam. Definitely spam!",
        "It is spam, no doubt.",
        "No, this is spam.",
        "This is spam because it does not come from a friend.",
        "I do not know the sender. It is spam.",
        "<think>It could be ham. No.</think>\nspam",
    ],
)
def test_one_class_however_it_is_worded(answer):
    assert named(SPAM, answer) == "spam"


@pytest.mark.parametrize(
    "answer",
    [
        *("", "...", "I cannot help with that.", "spam or ham", "spam, not ham", "spma", "spammy"),
        *("not spam", "Not **spam**.", "non-spam", "not_spam", "spam-free", "Spam? No."),
        *("This isn’t spam", "I don't think that it is spam.", "It is not, in my view, spam."),
        *("Spam is not the right label.", "It is unlikely to be spam", "Ce n'est pas du spam."),
        *('{"spam": false}', '{"spam": false', '{"label": ["ham", "spam"]}', '{"label": null}'),
        '{"label": "unsure", "nearest": "spam"}',
        "<think>It looks like spam, but",
        "Hamburg",
    ],
)
def test_none_several_or_a_negated_one_is_no_answer(answer):
    assert named(SPAM, answer) is None


@pytest.mark.parametrize(
    ("classes", "answer", "expected"),
    [
        (BANK, "Card arrival", "card_arrival"),
        (BANK, "card\\_arrival", "card_arrival"),
        (BANK, "The intent is top-up.", "top_up"),
        (BANK, "The intent is card not working.", "card_not_working"),
        (BANK, "I'd say virtual_card_not_working", "virtual_card_not_working"),
        (BANK, "card_arrival_delay", None),
        (BANK, "card", None),
        (["spam", "not spam"], "It is not spam.", "not spam"),
        (["yes", "no"], "No, it is not.", "no"),
        (["yes", "no"], "Yes, there is no doubt.", "yes"),
        (["yes", "no"], "I have no idea", None),
        (["false", "true"], "It is false because nothing supports it.", "false"),
        (["A", "B"], "This is a hard one", None),
        (["A", "B"], "Answer: (B)", "B"),
        (["sport", "other"], "On the other hand, sport.", "sport"),
        (STARS, "Rating: 4.", "4"),
        (STARS, '{"stars": 4}', "4"),
        (STARS, '{"stars": "many", "confidence": 1}', None),
        *((STARS, answer, None) for answer in ("4.5", ".5", "-1", "15", "4 or 5", "LABEL_1")),
        (["-1", "1"], "The label is -1.", "-1"),
        (["C", "C++", "C#"], "It is written in C++.", "C++"),
        (["a_b", "a b"], "**a b**", "a b"),
        (["a_b", "a b"], "It is a-b.", None),
        (["体育", "政治"], "「体育」。", "体育"),
        (["体育", "政治"], "不是体育", None),
        (["खेल", "यात्रा"], "खेलों", None),
    ],
)
def test_awkward_names(classes, answer, expected):
    assert named(classes, answer) == expected


@given(st.text(), st.sampled_from(BANK))
def test_any_text_is_read_and_never_turns_one_class_into_another(noise, label):
    assert named(BANK, noise) is None
    assert named(BANK, f"{label} {noise}") in (label, None)

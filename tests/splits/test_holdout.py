import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from corpora import contents, evaluation, rows
from onrecord.splits.stratified import assign_folds


def with_groups(records):
    draw = random.Random(0)
    for row in records:
        row |= {"author": f"a{draw.randrange(150)}", "site": draw.choice("xy")}
    copies = [
        row | {"id": f"c{row['id']}", "author": "", "text": row["text"] + " again"}
        for row in records[:40]
    ]
    return records + copies


def parts_of(setup):
    """Each row's validation fold, or -1 for a test row."""
    parts = np.full(len(setup.dataset), -1)
    for number, fold in enumerate(setup.split.final.validation):
        parts[fold.test] = number
    return parts


def test_no_group_straddles_the_split_or_a_validation_fold():
    setup = evaluation(with_groups(rows(500)), data={"group": "author", "domain": "site"}).setup
    part = parts_of(setup)
    part_of = dict(zip(setup.dataset.ids, part, strict=True))
    assert not len(setup.split.final.dropped)
    assert all(part_of[f"r{n}"] == part_of[f"cr{n}"] for n in range(40))
    authors = setup.dataset.texts.others["author"].to_numpy()
    assert all(len(set(part[authors == author])) == 1 for author in set(authors) - {""})


def test_a_fifth_of_each_label_and_domain_is_held_out():
    setup = evaluation(with_groups(rows(1000, shares=[9, 1])), data={"domain": "site"}).setup
    dataset, is_test = setup.dataset, parts_of(setup) == -1
    for label, domain in np.ndindex(2, 2):
        held = is_test[(dataset.truth == label) & (dataset.texts.domains == domain)]
        assert abs(held.sum() - len(held) / 5) <= 1


def test_the_split_depends_on_content_and_seed_not_order():
    records = [{"text": row["text"], "label": row["label"]} for row in with_groups(rows(200))] * 2
    shuffled = random.Random(0).sample(records, len(records))
    first, second = evaluation(records).setup, evaluation(shuffled).setup
    assert contents(first.dataset) == contents(second.dataset)
    assert first.dataset.ids.equals(second.dataset.ids)
    assert np.array_equal(parts_of(first), parts_of(second))
    assert not np.array_equal(first.split.test, evaluation(records, seed=1).setup.split.test)


def test_a_supplied_test_set_stays_whole_and_its_copies_leave_training():
    records = [row | {"split": "test" if n < 50 else "train"} for n, row in enumerate(rows(200))]
    records[60]["text"] = records[0]["text"].upper()
    records[61]["text"] = records[1]["text"] + " again"
    setup = evaluation(records).setup
    assert len(setup.split.test) == 50
    assert set(setup.dataset.ids[setup.split.final.dropped]) == {"r60", "r61"}


def test_shared_texts_do_not_chain_the_users_groups_into_one():
    records = [row | {"author": f"a{n % 30}"} for n, row in enumerate(rows(300))]
    for row in records[:30]:
        row["text"] = "thank you very much"
    setup = evaluation(records, data={"group": "author"}).setup
    assert len(set(setup.dataset.groups)) == 30
    assert len(setup.split.final.dropped) == 24


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3)), min_size=1), st.integers(0, 99))
def test_dealing_keeps_groups_whole_in_any_order(pairs, seed):
    groups, strata = np.array(pairs).T
    content = np.random.default_rng(0).integers(2**63, size=len(pairs)).astype(np.uint64)
    folds = assign_folds(groups, strata, content, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.array_equal(
        assign_folds(-groups[::-1], strata[::-1], content[::-1], seed)[::-1], folds
    )

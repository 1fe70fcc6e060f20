"""Which models a study trains: the baselines, and its own choices or the defaults."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.errors import InputError, listed, suggestion
from onrecord.glossary import BASELINES, ENCODER_OPTIONS
from onrecord.models import neural
from onrecord.models.estimators import EstimatorOptions, estimator_spec
from onrecord.models.linear import LINEAR_LEARNERS
from onrecord.models.presets import LARGE_HYBRID, MULTILABEL_WORDS, PRESETS
from onrecord.models.pretrained.choice import chosen_encoder, with_encoder
from onrecord.models.pretrained.hybrid import hybrid_svm
from onrecord.models.spec import ModelSpec
from onrecord.study.own_code import import_object
from onrecord.study.settings import ModelSettings, Section
from onrecord.study.study import Study, parse_section
from onrecord.text.encoder import Block
from onrecord.text.sequences import Sequences
from onrecord.text.terms import Terms
from onrecord.wording import counted

LARGE_TOKENS = 1_000_000  # past this many training tokens, characters add time and little else
# In so few tokens, most telling words are too rare to be kept, but their stems are not.
SMALL_TOKENS = 50_000
MANY_CLASSES = 20  # past this, a small corpus has too few rows a class for naive Bayes ratios


class PresetOptions(Section):
    """Every option that some preset takes."""

    C: PositiveFloat | None = None
    alpha: PositiveFloat | None = None
    beta: float | None = Field(None, ge=0, le=1)
    power: float | None = Field(None, ge=0, le=2)
    term_weight: PositiveFloat | None = None
    gamma: PositiveFloat | None = None
    k: PositiveInt | None = None
    max_iter: PositiveInt | None = None
    max_rows: int | None = Field(None, ge=100)
    ngrams: int | None = Field(None, ge=1, le=5)
    max_features: PositiveInt | None = None
    max_tokens: PositiveInt | None = None
    hidden: PositiveInt | None = None
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat | None = None
    dropout: float | None = Field(None, ge=0, lt=1)
    widths: list[PositiveInt] | None = Field(None, min_length=1)
    filters: PositiveInt | None = None
    dimensions: PositiveInt | None = None
    pooling: Literal["max", "mean"] | None = None
    vectors: str | None = None
    frozen: bool | None = None
    encoder: str | None = Field(None, min_length=1)
    revision: str | None = Field(None, min_length=1)


def is_large(dataset: Dataset, train: Ints) -> bool:
    return bool(dataset.texts.tokens.lengths[train].sum() > LARGE_TOKENS)


def default_models(dataset: Dataset, train: Ints) -> list[str]:
    """Chosen on the validation rows of public corpora; docs/models.md has the figures."""
    tokens = dataset.texts.tokens
    pairs = ["pair_logreg"] if tokens.texts_per_row == 2 else []
    size, classes = tokens.lengths[train].sum(), len(dataset.target.classes)
    if is_large(dataset, train):
        return ["tfidf_svm", "tfidf_nbsvm", *pairs]
    if dataset.settings.tokens == "ids":
        return ["tfidf_svm", "nbsvm", "tfidf_nbsvm", *pairs]
    stems = ["char_nbsvm"] if size <= SMALL_TOKENS and classes <= MANY_CLASSES else []
    if dataset.target.task == "binary" and not pairs:
        return ["tfidf_svm", "nbsvm", "tfidf_nbsvm", "wordchar_nbsvm", *stems]
    return ["tfidf_svm", "nbsvm", "wordchar_svm", *stems, *pairs]


def model_specs(study: Study, dataset: Dataset, train: Ints) -> dict[str, ModelSpec]:
    named = {n: model for n, model in study.settings.models.items() if model.is_trained_here}
    if not len(train):
        if trained := [name for name in named if name not in BASELINES]:
            raise InputError(f"Every row is a test row, so {listed(trained)} cannot be trained.")
        return {name: preset_for(name, dataset, train) for name in ("majority", "chance")}
    given_anyway = (*BASELINES, *study.added_models)
    chosen = any(m.estimator is None and name not in given_anyway for name, m in named.items())
    defaults = [] if chosen else default_models(dataset, train)
    models = {name: ModelSettings() for name in [*BASELINES, *defaults]} | named
    outside = study.settings.models.keys() - named.keys()
    return {n: spec_of(n, m, study, dataset, train) for n, m in models.items() if n not in outside}


def spec_of(
    name: str, model: ModelSettings, study: Study, dataset: Dataset, train: Ints
) -> ModelSpec:
    where, given = f"[models.{name}]", model.model_extra or {}
    if model.estimator is not None:
        is_path = isinstance(model.estimator, str)
        estimator = import_object(model.estimator) if is_path else model.estimator
        settings = parse_section(EstimatorOptions, given, where)
        spec = estimator_spec(name, estimator, settings, dataset)
    elif (preset := model.preset or name) in PRESETS:
        check_available(preset, dataset)
        options = parse_section(PresetOptions, given, where).model_dump(exclude_none=True)
        if "vectors" in options:
            options["vectors"] = str(study.path(options["vectors"]))
            if not study.path(given["vectors"]).is_file():
                raise InputError(f"{where}: the vectors {options['vectors']} do not exist.")
        spec = with_options(preset_for(preset, dataset, train), options, where)
        if spec.pretrained:
            asked = {option: options.get(option) for option in ENCODER_OPTIONS}
            spec = with_encoder(spec, chosen_encoder(study, dataset, train, **asked))
        if preset != name:
            spec = replace(spec, title=f"{spec.title} ({name})")
    else:
        raise InputError(f"{where}: there is no model {preset!r}. {suggestion(preset, PRESETS)}")

    if model.balance and model.balance not in (*spec.balances, spec.balance):
        allowed = f"only {listed(spec.balances)}" if spec.balances else "no `balance`"
        raise InputError(f"{where}: this model takes {allowed}.")
    if model.per_domain and not dataset.domain_names:
        raise InputError(f"{where}: `per_domain` needs a `domain` under [data].")
    return replace(
        spec,
        title=model.title or spec.title,
        balance=model.balance or spec.balance,
        per_domain=model.per_domain,
    )


def preset_for(name: str, dataset: Dataset, train: Ints) -> ModelSpec:
    # As the default models do, `hybrid` leaves out runs of characters on a large corpus.
    preset = LARGE_HYBRID if name == "hybrid" and is_large(dataset, train) else PRESETS[name]
    if not dataset.target.is_multilabel:
        return preset
    if preset.learns_labels_together:
        return replace(preset, balance="none", balances=(), **MULTILABEL_WORDS.get(name, {}))
    # Thresholds make up for a label's rarity. Class weights would only rank the rows worse.
    return replace(preset, balance="none", about=f"{preset.about} One is fitted for each label.")


def check_available(preset: str, dataset: Dataset) -> None:
    spec = PRESETS[preset]
    is_linear = spec.learn in (*LINEAR_LEARNERS, hybrid_svm)
    if dataset.target.is_multilabel and not (is_linear or spec.learns_labels_together):
        raise InputError(
            f"The model {preset} gives one label to a text, and these texts have several. Choose "
            "a linear or a pretrained preset, or bring an estimator of your own."
        )
    if PRESETS[preset].learn in (neural.sequence_cnn, neural.folded_cnn):
        neural.check_installed(preset)
    if preset == "pair_logreg" and dataset.texts.tokens.texts_per_row != 2:
        raise InputError("The model pair_logreg compares two texts. Give --text exactly twice.")


def with_options(preset: ModelSpec, options: dict[str, Any], where: str) -> ModelSpec:
    """An option that the study sets is never tuned."""
    allowed = {"max_rows", *preset.options, *preset.tuned}
    allowed.update(ENCODER_OPTIONS if preset.pretrained else ())
    allowed.update(option for block in preset.features for option in options_of(block))
    if foreign := [option for option in options if option not in allowed]:
        raise InputError(f"{where}: this model has no option {listed(foreign)}.")
    if options.get("frozen") and "vectors" not in options:
        raise InputError(f"{where}: `frozen` needs pretrained `vectors`.")
    own = {o: value for o, value in options.items() if o in preset.options or o in preset.tuned}
    if "vectors" in own:
        own.setdefault("dimensions", None)  # the file decides
    about = preset.about
    if "ngrams" in options:
        about += f" Here a term has at most {counted(options['ngrams'], 'word')}."
    return replace(
        preset,
        about=about,
        features=features_with(preset.features, options),
        options={**preset.options, **own},
        tuned={option: values for option, values in preset.tuned.items() if option not in own},
        max_rows=options.get("max_rows", preset.max_rows),
    )


def options_of(block: Block) -> tuple[str, ...]:
    if isinstance(block, Sequences):
        return ("max_features", "max_tokens")
    if isinstance(block, Terms):
        return ("max_features", "ngrams") if block.unit == "words" else ("max_features",)
    return ()


def features_with(blocks: tuple[Block, ...], options: dict[str, Any]) -> tuple[Block, ...]:
    """`max_features` is shared equally between the blocks that keep terms."""
    sharing = [block for block in blocks if "max_features" in options_of(block)]
    changed = []
    for block in blocks:
        given = {option: options[option] for option in options_of(block) if option in options}
        changes: dict[str, Any] = {}
        if "max_features" in given:
            share, spare = divmod(given["max_features"], len(sharing))
            changes["limit"] = share + spare if block is sharing[0] else share
        if "ngrams" in given:
            changes["orders"] = tuple(range(1, given["ngrams"] + 1))
        if "max_tokens" in given:
            changes["max_tokens"] = given["max_tokens"]
        changed.append(replace(block, **changes))
    return tuple(changed)

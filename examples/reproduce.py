"""Train and score any setting that the two papers report, on your own copy of ACE05 or Rich ERE.

    python examples/reproduce.py --list
    python examples/reproduce.py ace05-e+-multilingual --data-dir ace_2005_td_v7 --output runs

Each `eventive` command is printed before it runs; with --dry-run that is all.
"""

import argparse
import json
import shlex
import sys
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from eventive.cli import main as eventive

RECIPES = Path(__file__).parent / "recipes"


class Setting(NamedTuple):
    corpus: str
    variant: str
    languages: tuple[str, ...]
    splits: str
    model: str
    encoder: str
    recipe: str
    triggers_from: str | None = None


def all_settings() -> dict[str, Setting]:
    settings = {}
    corpora = [("ace05", "ace05-jseegraph", ("en", "zh")), ("rich_ere", "richere-jseegraph", ("en", "zh", "es"))]
    for (corpus, splits, languages), variant, ablation in product(corpora, ("e+", "e++"), ("", "-events-only")):
        for name, chosen in {"multilingual": languages, **{language: (language,) for language in languages}}.items():
            settings[f"{corpus}-{variant}-{name}{ablation}"] = Setting(
                corpus, variant, chosen, splits, "jseegraph", "FacebookAI/xlm-roberta-large", f"jseegraph{ablation}"
            )
    base, large = "google-bert/bert-base-uncased", "google-bert/bert-large-uncased"
    all_roles, core_roles = ("ace05", "metor", ("en",), "ace05-en"), ("ace05", "e+", ("en",), "ace05-en-oneie")
    settings["metor-triggers"] = Setting(*all_roles, "jseegraph", base, "triggers")
    for name, encoder in {"bert": base, "cnn": "cnn", "rnn": "rnn"}.items():
        settings[f"metor-35-roles-{name}"] = Setting(*all_roles, "metor", encoder, "metor", "metor-triggers")
    for name, encoder in {"base": base, "large": large}.items():
        settings[f"metor-22-roles-{name}"] = Setting(*core_roles, "metor", encoder, "metor")
    return settings


def commands(name: str, args: Any) -> list[list[str]]:
    """A model that is already in the output folder is not trained again, and an interrupted one resumes."""
    setting = all_settings()[name]
    data = [setting.corpus, "--variant", setting.variant, "--splits", args.splits or setting.splits]
    data += [word for folder in args.data_dir for word in ("--data-dir", folder)]
    data += [word for language in setting.languages for word in ("--language", language)]
    config, folder = RECIPES / f"{setting.recipe}.yaml", str(args.output / name)
    changes = {key: yaml.safe_load(value) for key, _, value in (change.partition("=") for change in args.set)}
    if args.glove and setting.encoder in ("cnn", "rnn"):
        changes["word_vectors"] = args.glove
    if changes:
        args.output.mkdir(parents=True, exist_ok=True)
        recipe, config = yaml.safe_load(config.read_text()), args.output / f"{name}.json"
        config.write_text(json.dumps({**recipe, **changes}))
    encoder = setting.encoder if setting.encoder in ("cnn", "rnn") else args.encoder or setting.encoder
    train = ["train", *data, "--model", setting.model, "--encoder", encoder, "--config", str(config)]
    train += ["--output", folder, "--resume"]
    evaluate = ["evaluate", folder, *data]
    if setting.triggers_from:
        chained = ["--triggers-from", str(args.output / setting.triggers_from), "--entities", "given"]
        return [commands(setting.triggers_from, args)[0], train, [*evaluate, *chained]]
    if setting.model == "metor":
        return [train, evaluate]
    by_nesting = [
        ["evaluate", folder, *data[: -2 * len(setting.languages)], "--language", language, "--by", "nesting"]
        for language in setting.languages
    ]
    return [train, [*evaluate, "--by", "language"], *by_nesting]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("setting", nargs="?", choices=all_settings(), metavar="SETTING")
    parser.add_argument("--list", action="store_true", help="print the settings' names")
    parser.add_argument("--data-dir", action="append", default=[], help="the corpus as delivered; repeatable")
    parser.add_argument("--output", type=Path, default=Path("runs"))
    parser.add_argument("--splits", help="a folder of id lists, in place of the paper's split")
    parser.add_argument("--encoder", help="a transformer, in place of the paper's")
    parser.add_argument("--glove", help="100-dimensional GloVe vectors, which the paper's cnn and rnn start from")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="change a field; repeatable")
    parser.add_argument("--dry-run", action="store_true")
    args = parser.parse_args(arguments)
    if args.list or not args.setting:
        print("\n".join(all_settings()))
        return
    for command in commands(args.setting, args):
        print("eventive", shlex.join(command), file=sys.stderr)
        try:
            if not args.dry_run:
                eventive(command)
        except SystemExit as end:
            if end.code:
                raise


if __name__ == "__main__":
    main()

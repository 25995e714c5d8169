"""Finds the features, and the parts that they plug in. Nothing else lists them."""

import importlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

Part = TypeVar("Part")

FOLDER = Path(__file__).parents[1] / "features"


@dataclass(frozen=True)
class Feature:
    """What a feature's `__init__.py` says of it, as `FEATURE`. Every command imports that file, so it stays light."""

    needs: tuple[str, ...] = ()
    """The features whose exports it imports. Without one of them, it is left out too."""
    position: int = 100
    """Orders the help, the demo, the doctor's checks and the tools."""


@cache
def feature_names() -> tuple[str, ...]:
    found: dict[str, Feature] = {
        file.parent.name: importlib.import_module(f"bot.features.{file.parent.name}").FEATURE
        for file in FOLDER.glob("*/__init__.py")
    }

    def is_whole(name: str) -> bool:
        return name in found and all(map(is_whole, found[name].needs))

    return tuple(sorted(filter(is_whole, found), key=lambda name: (found[name].position, name)))


def has_feature(name: str) -> bool:
    """For a feature that does more when another is there."""
    return name in feature_names()


@cache
def parts(module: str, kind: type[Part]) -> tuple[Part, ...]:
    """Every value of this kind in the features' modules of this name, which are imported only now."""
    names = (name for name in feature_names() if (FOLDER / name / f"{module}.py").exists())
    modules = (importlib.import_module(f"bot.features.{name}.{module}") for name in names)
    return tuple(value for found in modules for value in vars(found).values() if isinstance(value, kind))


def migration_folders() -> dict[str, Path]:
    return {name: folder for name in feature_names() if (folder := FOLDER / name / "migrations").is_dir()}

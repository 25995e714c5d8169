from typing import Literal

from graphs.llm.provider import ModelTrouble
from knowledge.value import Value


class Opinion(Value):
    """One model's own answer, unchecked."""

    name: str
    seconds: float
    text: str = ""
    tokens: int = 0
    trouble: ModelTrouble | None = None


class Difference(Value):
    about: Literal["verdict", "figures", "names", "substance"]
    positions: dict[str, str]
    """What each model says, by its name."""


class Contrast(Value):
    answered: int
    difference: Difference | None

from decimal import Decimal

from knowledge.language.numbers import find_numbers
from knowledge.language.text import fold


def numbers_in(text: str) -> set[Decimal]:
    """By value: `1,500`, `１５００` and `fifteen hundred` are one number. A bare "one" is mostly a pronoun."""
    return {number.value for number in find_numbers(fold(text)) if number.written != "one"}

"""Takes out what the asker took back: "October, not September", 「250ドル、いや250ユーロ」."""

from dataclasses import replace

from graphs.currency.tokens import FACTS, MEASURES, OWN, PAUSES, Token, next_to, role_at, token_at

_CORRECTABLE = FACTS | MEASURES | OWN


def corrected(tokens: list[Token]) -> list[Token]:
    tokens = list(tokens)
    for at, token in enumerate(tokens):
        if token.role == "not":
            taken_back = _run_from(tokens, next_to(tokens, at, 1, 3), 1)
        elif token.role == "rather":
            taken_back = _replaced_at(tokens, at)
        else:
            continue
        others = [each for place, each in enumerate(tokens) if place not in taken_back]
        # "Not the average" alone leaves open what is wanted, so it stays, to be refused.
        if taken_back and all(_has_its_like(tokens[place], others) for place in taken_back[:1]):
            if token.role == "not" or taken_back[0] < at:
                _rename_the_rest(tokens, taken_back[0], at)
            for place in (at, *taken_back):
                tokens[place] = tokens[place].as_filler()
        elif not taken_back:
            is_bare = token.role == "not" and role_at(tokens, next_to(tokens, at, 1, 2)) in ("rate", "to", "in", "at")
            tokens[at] = token if is_bare or (token.role == "not" and _is_terse(tokens)) else token.as_filler()
    return tokens


def _rename_the_rest(tokens: list[Token], wrong: int, word: int) -> None:
    """After "Canadian dollars, not US dollars", a plain "dollars" is Canadian."""
    right = token_at(tokens, next_to(tokens, word, 1 if wrong < word else -1, 3, ("filler", *PAUSES)))
    for at, token in enumerate(tokens):
        is_plain = token.written == "$" or right.written.removesuffix("s").endswith(token.written.removesuffix("s"))
        if is_plain and right.code and token.code and token.code == tokens[wrong].code and at != wrong:
            tokens[at] = replace(token, code=right.code)


def _is_terse(tokens: list[Token]) -> bool:
    return all(token.role != "filler" for token in tokens)


def _is_led(tokens: list[Token], at: int) -> bool:
    return role_at(tokens, at - 1) in ("to", "in")


def _kind(token: Token) -> str:
    if token.role in ("code", "unit", "country"):
        return "currency"
    return "measure" if token.role in MEASURES | OWN | {"market"} else token.role


def _has_its_like(token: Token, others: list[Token]) -> bool:
    kinds = {_kind(each) for each in others} | {"measure" for each in others if each.said and each.said.edge}
    return _kind(token) in kinds or (bool(token.said and token.said.edge) and "measure" in kinds)


def _run_from(tokens: list[Token], at: int, way: int) -> list[int]:
    """One fact, or an amount with its currency."""
    if role_at(tokens, at) not in _CORRECTABLE:
        return []
    is_an_amount = {role_at(tokens, at), role_at(tokens, at + way)} == {"number", "code"}
    return [at, at + way] if is_an_amount else [at]


def _replaced_at(tokens: list[Token], at: int) -> list[int]:
    """What follows the word takes the place of the last thing of its kind before it."""
    past = ("filler", "rather", *PAUSES)
    if not tokens[at].written.isascii() and tokens[at].written.startswith(("じゃ", "で", "や")):
        return _run_from(tokens, next_to(tokens, at, -1, 3, past), -1)
    # A bare "sorry" corrects only what follows it at once.
    first = at + 1 if tokens[at].written == "sorry" else next_to(tokens, at, 1, 6, (*past, "to", "in"))
    taken_back = []
    for place in _run_from(tokens, first, 1):
        new = tokens[place]
        earlier = [each for each in range(at) if _kind(tokens[each]) == _kind(new)]
        alike = [each for each in earlier if not new.code or _is_led(tokens, each) == _is_led(tokens, place)] or earlier
        if not alike:
            continue
        old = tokens[alike[-1]]
        if old.said and new.said and new.said.day and not new.said.month and not new.said.within:
            new = replace(new, said=replace(old.said, day=new.said.day, written=new.written))  # "Oct 13, no, the 14th."
        tokens[alike[-1]] = replace(new, start=old.start, end=old.end)
        taken_back.append(place)
    return taken_back

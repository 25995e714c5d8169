"""What the sections of jibiki.toml share."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, model_validator


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, written: Any) -> Any:
        for key in written if isinstance(written, dict) else ():
            if key not in cls.model_fields:
                nearest = get_close_matches(key.lower(), cls.model_fields, n=1, cutoff=0)[0]
                raise ValueError(f'unknown key "{key}"; did you mean "{nearest}"?')
        return written


def channel(written: str) -> str:
    if re.fullmatch(r"#[^\s#]+", written):
        return written.lower()
    if re.fullmatch(r"[CG][A-Z0-9_]+", written):
        return written
    raise ValueError(f'"{written}" is not a channel; write "#name" or its id')


def _people(written: str) -> str:
    if re.fullmatch(r"@\S+|[UWS][A-Z0-9_]+", written):
        return written
    raise ValueError(f'"{written}" is not a member id such as "U012ABC" or a user group such as "@it-team"')


def _url(written: str) -> str:
    if re.fullmatch(r"https?://[^\s/]+\S*", written):
        return written
    raise ValueError(f'"{written}" is not an address that starts with https:// or http://')


def _encoding(written: str) -> str:
    from knowledge.decoding import known_encoding

    return known_encoding(written)


def _variable_name(written: str) -> str:
    if not written.isidentifier() or not written.isupper():
        raise ValueError('expected the name of an environment variable, such as "GEMINI_API_KEY", not the key itself')
    return written


def beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return folder / path.expanduser()


Channel = Annotated[str, AfterValidator(channel)]
People = Annotated[str, AfterValidator(_people)]
Url = Annotated[str, AfterValidator(_url)]
Encoding = Annotated[str, AfterValidator(_encoding)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Location = Annotated[Path, AfterValidator(beside_the_file)]

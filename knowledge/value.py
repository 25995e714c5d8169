from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """An immutable record that can be stored as JSON."""

    model_config = ConfigDict(frozen=True)

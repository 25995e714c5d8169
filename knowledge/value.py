from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """An immutable record that can be stored as JSON."""

    # Each kind is compiled on first use, since a command uses few of those that it imports.
    # A cached string would outlive its record.
    model_config = ConfigDict(frozen=True, defer_build=True, cache_strings="keys")

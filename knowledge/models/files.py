"""Finds a model's ONNX file and tokeniser: in a folder, in the cache, or on Hugging Face."""

import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from knowledge.errors import JibikiError

log = logging.getLogger(__name__)

ONNX_FILE = "model.onnx"
SLIM_FILE = "slim.onnx"
WORD_ROWS = "word_rows"
PIECES_FILE = "pieces.model"
_SMALL_FILES = ("config.json", "tokenizer.json")
# The publisher's own quantised file is best; the first of these that a repository has is used.
_PUBLISHED = ("onnx/model_quantized.onnx", "onnx/model_int8.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx")


class ModelMissing(JibikiError):
    pass


class ModelDamaged(ModelMissing):
    pass


def cache_folder() -> Path:
    return Path(os.environ.get("JIBIKI_MODEL_DIR") or user_cache_path("jibiki") / "models").expanduser()


def is_prepared(name: str) -> bool:
    return (_folder_of(name) / SLIM_FILE).exists()


def prepared(name: str) -> Path:
    """The folder that holds the model ready to run. `name` is a Hugging Face repository or a folder."""
    target = _folder_of(name)
    if is_prepared(name):
        return target
    from filelock import FileLock

    try:
        target.mkdir(parents=True, exist_ok=True)
        with FileLock(target / "lock"):
            if not (target / ONNX_FILE).exists():
                _prepare(Path(name) if Path(name).is_dir() else _download(name), target)
            if not (target / SLIM_FILE).exists() and not _run_apart("slim", target):
                raise ModelDamaged(f"The model in {target} is damaged. Delete that folder, and run jibiki models.")
    except OSError as error:
        if not (target / ONNX_FILE).exists():  # A read-only copy without the slim files still runs, in more memory.
            raise ModelMissing(f"Could not put the model {name} in {target}: {error.strerror}.") from error
    return target


def _folder_of(name: str) -> Path:
    return cache_folder() / name.strip("/").replace("/", "--")


def _download(name: str) -> Path:
    from huggingface_hub import list_repo_files, snapshot_download

    print(f"Downloading {name} (once)", file=sys.stderr)
    try:
        listed = list_repo_files(name)
        weights = next((file for file in _PUBLISHED if file in listed), "model.safetensors")
        return Path(snapshot_download(name, allow_patterns=[*_SMALL_FILES, weights]))
    except Exception as error:  # The hub client passes on whatever its HTTP library raises.
        raise ModelMissing(
            f"Could not download the model {name} from huggingface.co ({type(error).__name__}). "
            "Check the name and the network, or point JIBIKI_MODEL_DIR at a copy of another machine's model cache."
        ) from error


def _prepare(source: Path, target: Path) -> None:
    weights = next((file for file in (*_PUBLISHED, ONNX_FILE) if (source / file).exists()), "model.safetensors")
    for file in (*_SMALL_FILES, weights):
        if not (source / file).exists():
            raise ModelMissing(f"The model in {source} has no {file}.")
    for file in _SMALL_FILES:
        shutil.copyfile(source / file, target / file)
    partial = target / "partial.onnx"
    if weights.endswith(".onnx"):
        shutil.copyfile(source / weights, partial)
    elif not _run_apart("export", source, partial):
        raise ModelMissing(f"Could not convert the model in {source} to ONNX.")
    partial.replace(target / ONNX_FILE)


def _run_apart(module: str, *paths: Path) -> bool:
    """A child process gives back all the memory that converting takes."""
    command: list[str | Path] = [sys.executable, "-P", "-m", f"knowledge.models.{module}", *paths]
    child = subprocess.run(command, check=False, stderr=subprocess.PIPE, text=True)
    if child.returncode:
        log.warning("Cannot convert %s. %s", paths[0], child.stderr.strip().rpartition("\n")[2])
    return not child.returncode

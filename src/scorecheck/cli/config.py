"""A review's settings in a TOML file."""

import glob
import tomllib
from collections.abc import Collection
from typing import Any

from scorecheck.core.address import Address
from scorecheck.errors import InputError, suggest
from scorecheck.options import INPUTS
from scorecheck.system.output import local_path

_OUTPUTS = ("json", "html", "docx", "markdown", "figures", "tables", "errors", "save_policy")
_PATHS = ("file", *INPUTS, *_OUTPUTS)
_TEXTS = (*_PATHS, "label", "figure_format", "fail_on")
_LISTS = ("score", "class", "model", "require", "warn")


def read_config(path: str, known: Collection[str]) -> dict[str, Any]:
    """Keys are the flags' names, with hyphens or underscores. Paths start from the file's folder,
    so that a review can be repeated from anywhere."""
    try:
        table = tomllib.loads(local_path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the config file {path!r}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"The config file {path!r} is not UTF-8; save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The config file {path!r} is not valid TOML: {error}.") from error
    settings: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in known:
            raise InputError(f"{path!r} has the unknown key {key!r}. {suggest(name, known)}")
        if name in settings:
            raise InputError(f"{path!r} gives {name!r} twice.")
        settings[name] = _checked(path, name, value)
    return settings


def _checked(path: str, name: str, value: Any) -> Any:
    if name == "class" and isinstance(value, dict):
        value = [f"{own}={e}" for own, each in value.items() for e in _checked(path, "score", each)]
    if name in _LISTS:
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) for each in texts):
            raise InputError(f"In {path!r}, {name} must be text in quotes, or a list of such.")
        return texts
    if name in ("file", "previous") and isinstance(value, list) and value:
        return [_checked(path, name, each) for each in value]
    if name in _TEXTS and not isinstance(value, str):
        raise InputError(f"In {path!r}, {name} must be text in quotes.")
    if name not in _PATHS or value == "-" or ((address := Address.parse(value)) and address.scheme):
        return value
    found = local_path(path).parent / local_path(value, is_new=True)
    is_address = address and name not in _OUTPUTS and not glob.glob(str(found))  # noqa: PTH207
    return value if is_address else str(found)

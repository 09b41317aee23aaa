"""The JSON keys that the manual's reference lists, read from its tables."""

import re
from functools import cache
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"


def declared(text):
    """From ``key.NAME[]: Type`` or ``key {a, b}``: the key, the levels of names, what it holds."""
    key, names, named, inline = re.fullmatch(
        r"([a-z_0-9]+)((?:\.[A-Z]+)*)(?:\[\])?(?:: (\w+)| \{(.*)\})?", text
    ).groups()
    return key, names.count("."), [declared(e) for e in inline.split(", ")] if inline else named


@cache
def json_objects():
    """The keys that the reference lists for each object."""
    objects = {}
    tables = PAGE.read_text().partition("\n## JSON")[2].partition("### Other commands")[0]
    for name, keys in re.findall(r"^\| (?:`(\w+)` )?\| (`.*?`) \|", tables, re.M):
        if name:
            assert name not in objects
            listed = objects[name] = []
        listed += map(declared, re.findall("`(.*?)`", keys))
    return objects


def keys_of(node, listed, names=0, path="Report"):
    """Each key of a result, with its place and the number of times that the reference lists it."""
    if isinstance(node, list):
        for each in node:
            yield from keys_of(each, listed, names, path)
    elif isinstance(node, dict) and names:
        for each in node.values() if listed else ():
            yield from keys_of(each, listed, names - 1, path)
    elif isinstance(node, dict):
        if isinstance(listed, str):
            path, listed = listed, json_objects()[listed]
        for key, child in node.items():
            found = [each for each in listed or () if each[0] == key]
            yield path, key, len(found)
            for _, levels, holds in found:
                yield from keys_of(child, holds, levels, f"{path}.{key}")


def listed_keys():
    top = [each for keys in json_objects().values() for each in keys]
    inner = [each for _, _, holds in top if isinstance(holds, list) for each in holds]
    return {key for key, _, _ in top + inner}

"""Compare two JSON results, number by number."""

import math

# How the data was read, which is all that may differ between sources. Only a file has a command.
SOURCE = ("source", "command")
ORIGIN = (*SOURCE, "fingerprint")


def differences(found, wanted, *, ignore=ORIGIN, tolerance=1e-8, path=""):
    """The paths at which two results differ by more than floating-point sums in another order."""
    if isinstance(wanted, dict) and isinstance(found, dict) and found.keys() == wanted.keys():
        pairs = [(key, found[key], wanted[key]) for key in wanted if key not in ignore]
    elif isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        pairs = [(key, *each) for key, each in enumerate(zip(found, wanted, strict=True))]
    else:
        numbers = isinstance(found, int | float) and isinstance(wanted, int | float)
        same = found == wanted or (
            numbers and math.isclose(found, wanted, rel_tol=tolerance, abs_tol=tolerance / 100)
        )
        return [] if same else [f"{path}: {str(found)[:200]} != {str(wanted)[:200]}"]
    return [
        each
        for key, one, other in pairs
        for each in differences(
            one, other, ignore=ignore, tolerance=tolerance, path=f"{path}.{key}"
        )
    ]

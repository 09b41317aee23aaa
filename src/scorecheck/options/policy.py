"""A saved policy as an option."""

from typing import Any

from scorecheck.options.selection import Recorded


class LoadedPolicy(Recorded):
    """The name of its file in a report. Unlike a table, the ``policy`` stays with every copy."""

    policy: Any

    @staticmethod
    def of(name: str, policy: Any, given: Any = None) -> "LoadedPolicy":
        loaded = LoadedPolicy(name)
        loaded.policy, loaded.given = policy, given or policy
        return loaded

    def __reduce_ex__(self, protocol: Any) -> Any:
        return LoadedPolicy.of, (str(self), self.policy)

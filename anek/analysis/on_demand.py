"""A list whose items stay on disk until they are asked for."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


class OnDemand(Sequence[Item]):
    """`read` makes the item for one of `names`, anew each time."""

    def __init__(self, names: Sequence[Any], read: Callable[[Any], Item]) -> None:
        self.names, self.read = names, read

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, place: Any) -> Any:
        found = self.names[place]
        return list(map(self.read, found)) if isinstance(place, slice) else self.read(found)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain list, since an open file is neither."""
        return list, (list(self),)

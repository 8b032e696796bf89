"""Cells that hold other cells in order, or by key."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Self, overload

from ..checks import make_error
from .cell import Cell

__all__ = ["CellDict", "CellList", "SequentialCell"]


def _checked(container: Cell, cell: object) -> Cell:
    if not isinstance(cell, Cell):
        raise make_error("argument-kind", f"{type(container).__name__} holds cells, but got {type(cell).__name__}")
    return cell


class _Cells(Cell):
    """Cells in order. Each is named by its position, unless it was given a name."""

    def __init__(self, cells: Iterable[Cell] = ()) -> None:
        super().__init__()
        self.cell_list = [_checked(self, cell) for cell in cells]
        self._names: list[str] = []

    def name_cells(self) -> dict[str, Cell]:
        names = [*self._names, *map(str, range(len(self._names), len(self.cell_list)))]
        return dict(zip(names, self.cell_list, strict=True)) | super().name_cells()

    def __len__(self) -> int:
        return len(self.cell_list)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cell_list)

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Cell:
        return type(self)(self.cell_list[index]) if isinstance(index, slice) else self.cell_list[index]

    def __setitem__(self, index: int, cell: Cell) -> None:
        self.cell_list[index] = _checked(self, cell)

    def __delitem__(self, index: int | slice) -> None:
        del self.cell_list[index]
        self._names = []

    def append(self, cell: Cell) -> None:
        self.cell_list.append(_checked(self, cell))


class SequentialCell(_Cells):
    """Calls its cells in turn, each on the result of the one before. They come one by one, as a list, or as a dict."""

    def __init__(self, *args: Cell | Iterable[Cell] | Mapping[str, Cell]) -> None:
        given: Any = args[0] if len(args) == 1 and not isinstance(args[0], Cell) else args
        super().__init__(given.values() if isinstance(given, Mapping) else given)
        if isinstance(given, Mapping):
            self._names = list(given)

    def insert_child_to_cell(self, child_name: str, child_cell: Cell) -> None:
        self._names = [*list(self.name_cells())[: len(self)], child_name]
        self.append(child_cell)

    def construct(self, input_data: Any) -> Any:
        for cell in self.cell_list:
            input_data = cell(input_data)
        return input_data


class CellList(_Cells):
    """A list of cells, which the model calls as it likes."""

    def __init__(self, cells: Iterable[Cell] | None = None, auto_prefix: bool = True) -> None:
        super().__init__(() if cells is None else cells)

    def insert(self, index: int, cell: Cell) -> None:
        self.cell_list.insert(index, _checked(self, cell))

    def extend(self, cells: Iterable[Cell]) -> Self:
        self.cell_list += [_checked(self, cell) for cell in cells]
        return self

    __iadd__ = extend


class CellDict(Cell):
    """A dict of cells, by name."""

    def __init__(self, cells: Mapping[str, Cell] | Iterable[tuple[str, Cell]] = (), auto_prefix: bool = True) -> None:
        super().__init__()
        self._by_name: dict[str, Cell] = {}
        self.update(cells)

    def name_cells(self) -> dict[str, Cell]:
        return dict(self._by_name)

    def update(self, cells: Mapping[str, Cell] | Iterable[tuple[str, Cell]]) -> None:
        for name, cell in dict(cells).items():
            self[name] = cell

    def __getitem__(self, key: str) -> Cell:
        return self._by_name[key]

    def __setitem__(self, key: str, cell: Cell) -> None:
        self._by_name[key] = _checked(self, cell)

    def __delitem__(self, key: str) -> None:
        del self._by_name[key]

    def __len__(self) -> int:
        return len(self._by_name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def keys(self) -> KeysView[str]:
        return self._by_name.keys()

    def values(self) -> ValuesView[Cell]:
        return self._by_name.values()

    def items(self) -> ItemsView[str, Cell]:
        return self._by_name.items()

    def pop(self, key: str) -> Cell:
        return self._by_name.pop(key)

    def clear(self) -> None:
        self._by_name.clear()

"""Calls that can be run or written out as Python, so that a snippet cannot drift from a page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class File:
    """A file's content when run, and its name in a snippet. ``key`` identifies the content."""

    name: str
    key: str
    content: bytes = field(compare=False)

    def __repr__(self) -> str:
        return repr(self.name)


@dataclass(frozen=True)
class Call(Generic[T]):
    """A function with hashable arguments, which may be calls themselves. Make one with ``call``."""

    function: Callable[..., T]
    args: tuple[Any, ...]
    options: tuple[tuple[str, Any], ...]

    def __repr__(self) -> str:
        arguments = [*map(repr, self.args), *(f"{name}={value!r}" for name, value in self.options)]
        return f"{self.function.__name__}({', '.join(arguments)})"

    def run(self, inner: Callable[["Call[Any]"], Any] | None = None) -> T:
        """Call the function. ``inner`` runs the calls among its arguments, say through a cache."""

        def value(argument: Any) -> Any:
            if isinstance(argument, Call):
                return (inner or Call.run)(argument)
            return argument.content if isinstance(argument, File) else argument

        options = {name: value(option) for name, option in self.options}
        return self.function(*map(value, self.args), **options)

    def imports(self) -> Iterator[str]:
        """The import lines that its text needs."""
        yield _import(self.function)
        for argument in (*self.args, *dict(self.options).values()):
            if isinstance(argument, Call):
                yield from argument.imports()
            elif is_dataclass(argument) and not isinstance(argument, File):
                yield _import(type(argument))


def call(function: Callable[..., T], *args: Any, **options: Any) -> Call[T]:
    """Describe a call. Options that are None are left out."""
    return Call(function, args, tuple((k, v) for k, v in options.items() if v is not None))


def snippet(function: Callable[..., Any], pair: Call[Any], options: Mapping[str, Any]) -> str:
    """Python that loads a pair of samples, and prints what a public function makes of them."""
    name = function.__name__
    imports = [f"from divcore import {name}"]
    return printing_script("pair", pair, name, ["pair.x", "pair.y"], options, imports)


def printing_script(
    name: str,
    data: Call[Any],
    function: str,
    arguments: Sequence[str],
    options: Mapping[str, Any],
    imports: Sequence[str] = (),
) -> str:
    """Python that loads the ``data`` under a ``name``, calls a function and prints its result."""
    lines = [
        *sorted({*imports, *data.imports()}),
        "",
        *_loading(name, data),
        f"result = {function}(",
        *(f"    {argument}," for argument in arguments),
        *(f"    {option}={value!r}," for option, value in options.items()),
        ")",
        "print(result)",
    ]
    return "\n".join(lines) + "\n"


def _loading(name: str, data: Call[Any]) -> list[str]:
    """The line that loads the data. Two files with one name get a folder each."""
    files = list(dict.fromkeys(_files(data)))
    if len(files) != 2 or files[0].name.casefold() != files[1].name.casefold():
        return [f"{name} = {data!r}"]
    moved = {
        file: replace(file, name=f"{folder}/{file.name}")
        for file, folder in zip(files, ("first", "second"), strict=True)
    }
    return [
        '# The two files have the same name. Put them in folders called "first" and "second".',
        f"{name} = {_with_files(data, moved)!r}",
    ]


def _files(argument: Any) -> Iterator[File]:
    if isinstance(argument, File):
        yield argument
    elif isinstance(argument, Call):
        for inner in argument.args:
            yield from _files(inner)


def _with_files(argument: Any, files: Mapping[File, File]) -> Any:
    if isinstance(argument, Call):
        return replace(argument, args=tuple(_with_files(inner, files) for inner in argument.args))
    return files[argument] if isinstance(argument, File) else argument


def _import(thing: Any) -> str:
    module = "divcore.io" if thing.__module__.startswith("divcore.io.") else thing.__module__
    return f"from {module} import {thing.__name__}"

"""The commands' output files. A failed write leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from divcore.errors import InputError
from divcore.report.export import Export


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work, outputs that would replace an input or each other, or get lost."""
    paths, sources = [path for path in outputs if path], [path for path in inputs if path]
    check_distinct(paths)
    for path in paths:
        with _refusal(path):
            if path.exists() and any(path.samefile(source) for source in sources):
                raise InputError(f"“{path}” is an input file. Choose another name for the output.")
            if not path.parent.is_dir():
                raise click.FileError(str(path), "its folder does not exist")
            if not _is_stream(path):
                with _draft(_target(path)):
                    pass


def check_distinct(outputs: Iterable[Path | None]) -> None:
    paths = [_target(path) for path in outputs if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("Two outputs name the same file. Give each its own.")


def write_files(export: Export[Any], paths: Mapping[str, Path | None]) -> None:
    """Write those of an export's files, by name, that have a path."""
    for name, path in paths.items():
        if path:
            write(path, export.files()[name].content())


def write(path: Path, content: str | bytes) -> None:
    """Write a file beside its place, then move it there, and say so on stderr."""
    data = content.encode() if isinstance(content, str) else content
    with _refusal(path):
        if _is_stream(path):
            path.write_bytes(data)
        else:
            with _draft(target := _target(path)) as draft:
                if target.exists():
                    shutil.copymode(target, draft)
                draft.write_bytes(data)
                draft.replace(target)
    click.echo(f"Wrote {path}", err=True)


def _target(path: Path) -> Path:
    """Where any links lead. ``Path.resolve`` would raise on a loop of them."""
    return Path(os.path.realpath(path))


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, which nothing can be moved onto."""
    return path.exists() and not path.is_file()


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".divcore-{secrets.token_hex(8)}.tmp")
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.FileError(str(path), error.strerror) from error

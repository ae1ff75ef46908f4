"""A proposal for which values belong together, from a table's other columns and its rows.

What is clear is used, with a note that says why. What is doubtful raises a ``Question``.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from divcore.data.subject_labels import FEWEST_CLUSTERS
from divcore.errors import InputError
from divcore.io import Table, roles
from divcore.layouts.choices import Choices, DesignColumns, Question, Selection
from divcore.layouts.evidence import Resemblance, copies_note, resemblance
from divcore.layouts.names import before_and_after, suggests
from divcore.layouts.observations import Labelling, Observations, observations
from divcore.wording import listed, quoted

# Chances of so much resemblance among independent values. The second is also how often
# independent columns get a question. A name such as “patient” is evidence too, and needs less.
# The last gets only a note.
_CLEAR, _DOUBTFUL, _WITH_A_NAME, _SUGGESTIVE = 1e-4, 0.005, 0.02, 0.05
# Below this correlation, pairing changes a standard error by about a tenth.
_WEAK = 0.2
# With fewer subjects than this, pairs cannot reach p = 0.05.
_FEW = 6

_INDEPENDENT = {"The values are independent": {"independent": True}}
_PAIRS = {"They are pairs, row by row": {"paired": True}} | _INDEPENDENT


def propose_design(
    tables: Sequence[Table], selection: Selection, choices: Choices | None = None
) -> DesignColumns:
    """The user's ``choices``, and for whatever they leave open, what the tables show.

    Raises
    ------
    Question
        If the verdict would rest on a guess.

    Examples
    --------
    >>> from divcore.io import load_table
    >>> table = load_table(b"before,after\\n5.1,5.9\\n3.2,3.3\\n4.4,6.0\\n")
    >>> propose_design([table], Selection(("before", "after"))).paired
    True
    """
    choices = choices or Choices()
    if selection.across:
        if choices.subject or choices.paired or choices.strata:
            raise InputError("Counts with one row for each group have no subjects or strata.")
        return DesignColumns()
    found = observations(tables, selection, choices.columns)
    design = _chosen(found, choices)
    if not (choices.independent or choices.subject or choices.paired):
        # The rows of a table of counts go together in any case, so only a name is evidence there.
        proposed = _subjects(found, named=bool(selection.counts) or found.wide)
        proposed = proposed or (design if selection.counts else _rows(found))
        notes = tuple(dict.fromkeys(design.notes + proposed.notes))
        design = replace(proposed, strata=design.strata, notes=notes)
    if choices.strata is None and not (choices.independent or design.paired):
        design = (_count_strata if selection.counts else _strata)(found, design)
    if selection.counts:
        return design
    columns = zip(tables, selection.columns, strict=False)
    copies = (copies_note(table.frame, table.find(column)) for table, column in columns)
    notes = (*design.notes, *_cautions(found, design), *dict.fromkeys(filter(None, copies)))
    return replace(design, notes=notes)


def _cautions(found: Observations, design: DesignColumns) -> Iterator[str]:
    """What a column shows of the study, and no design can put right."""
    for column in found.labellings:
        if column.name in (design.subject, design.strata):
            continue
        if column.named and column.nested and column.levels == len(found.names) == 2:
            yield (
                f"Each sample is all from one {quoted(column.name)}. The result is about these "
                "two only, and cannot show that others like them would differ."
            )
        crossed = column.text and column.levels <= 3 and column.shared == 1 and not found.wide
        if crossed and (occasions := before_and_after(map(str, column.labels))):
            yield (
                f"Each sample pools {listed(occasions)} of {quoted(column.name)}, which can hide "
                "an effect. To compare changes, give each subject's change as the value."
            )


def _chosen(found: Observations, choices: Choices) -> DesignColumns:
    """What the user said, checked."""
    if choices.paired and (choices.independent or choices.subject):
        raise InputError("Pairs by position go with neither subjects nor independent values.")
    if choices.subject and choices.independent and found.wide:
        raise InputError("Values in one row have one subject, so the samples are not independent.")
    if choices.paired and not (found.wide or found.equally_long):
        raise InputError(
            f"Pairs by position need samples of one length, but {listed(found.names, 4)} have "
            f"{' and '.join(f'{n:,}' for n in found.lengths[:4])} rows. Name the column that "
            "identifies the subjects instead."
        )
    subject, strata = choices.subject, choices.strata or None
    nested = bool(subject and choices.independent)
    notes = ["Values are paired by their position."] if choices.paired else []
    if subject:
        notes.append(
            f"The subjects are in {quoted(subject)}{', anew in each sample' if nested else ''}."
        )
    if strata:
        notes.append(f"The strata are in {quoted(strata)}.")
    return DesignColumns(subject, strata, choices.paired, nested, tuple(notes))


def _subjects(found: Observations, *, named: bool) -> DesignColumns | None:
    """The column of subjects, if need be a ``named`` one. A name wins, and then the coarsest."""
    columns = sorted(found.labellings, key=lambda column: (not column.named, column.levels))
    question = None
    for column in columns:
        if column.levels < 3 or (named and not column.named):
            continue
        rule = _nested if column.nested else _repeated if column.repeated else _matched
        try:
            if reason := rule(found, column):
                note = f"Took each {quoted(column.name)} as one subject, since {reason}."
                return DesignColumns(column.name, notes=(note,))
        except Question as asked:
            if column.named:
                raise
            question = question or asked
    if question:
        raise question
    return None


def _nested(found: Observations, column: Labelling) -> str | None:
    """Labels that repeat, each in one sample only: clusters."""
    if column.named:
        return "it has several rows"
    if column.fewest < 2 or column.mean_size < 2 or not (column.planned or column.in_runs):
        return None
    pvalue, many = (
        found.resemblance(column).pvalue,
        column.levels >= FEWEST_CLUSTERS * len(found.names),
    )
    if many and (column.balanced or (column.planned and pvalue <= _WITH_A_NAME)):
        return "it has several rows, all in one sample"
    # Even a resemblance that is too slight to prove can double the false alarms.
    if (column.balanced and column.mean_size > 2) or pvalue <= (
        0.2 if column.planned else _WITH_A_NAME
    ):
        raise Question(
            f"Each {quoted(column.name)} has several rows, all in one sample. Are they repeated "
            "measurements of one subject or cluster?",
            _as_subject(column) | _INDEPENDENT,
        )
    return None


def _matched(found: Observations, column: Labelling) -> str | None:
    """Labels that come once in each of several samples: pairs, unless they only number rows."""
    named = column.named and not (column.numbering and found.numbers_rows(column))
    if named and not column.numbering:
        return "the same ones are in more than one sample"
    if not named and (column.shared < 0.5 or found.sorted or found.by_position(column)):
        return None
    alike = found.resemblance(column)
    enough = alike.pvalue <= _WITH_A_NAME or found.occasions if named else _shows(alike, _CLEAR)
    if enough and not found.sorted:
        return "it is in more than one sample and its values go together"
    if named or _shows(alike, _DOUBTFUL):
        raise Question(
            f"The same {quoted(column.name)} is in more than one sample. Is it the same subject "
            "each time, or is each sample only numbered in the same way?",
            _as_subject(column) | _INDEPENDENT,
        )
    return None


def _repeated(found: Observations, column: Labelling) -> str | None:
    """Labels with several rows in several samples. Most such columns are mere covariates."""
    answers = _as_subject(column)
    if column.named:
        doubtful = column.numbering and not (found.occasions or found.wide)
        if doubtful and found.resemblance(column, of_means=True).pvalue > _WITH_A_NAME:
            anew = {"subject": column.name, "independent": True}
            answers["Each sample has subjects of its own"] = anew
        elif column.levels >= _FEW:
            return "it has several rows"
    elif not (
        column.levels >= _FEW
        and (column.balanced or roles.named_as_id(column.name))
        and roles.named(column.name) not in ("axis", "context")
        and not (suggests(column.name, "site") or suggests(column.name, "stratum"))
        and _shows(found.resemblance(column), _CLEAR)
    ):
        return None
    raise Question(
        f"Each {quoted(column.name)} has several rows, and is in more than one sample. What "
        "does it stand for?",
        answers | _as_strata(column.name) | _INDEPENDENT,
    )


def _rows(found: Observations) -> DesignColumns:
    """Samples whose values go together by position."""
    names = listed(found.names, 4)
    side_by_side = found.wide or found.files
    if not (found.equally_long or found.wide):
        return DesignColumns()
    if found.sorted:
        note = f"{names} are each sorted, so their rows were not taken as pairs."
        return DesignColumns(notes=(note,) if side_by_side and found.equally_long else ())
    if found.wide and found.equally_long and found.occasions:
        return DesignColumns(paired=True, notes=(f"Took each row of {names} as one subject.",))
    alike = resemblance(found.values, found.samples, found.positions)
    if side_by_side and _shows(alike, _CLEAR):
        note = (
            f"Took each row as one subject, since {names} go together row by row (rank "
            f"correlation {alike.correlation:.2f})."
        )
        return DesignColumns(paired=True, notes=(note,))
    if len(found.names) == 2 and alike.correlation < 0:
        mirrored = np.where(found.samples == 0, found.values, -found.values)
        alike, ask, mention = resemblance(mirrored, found.samples, found.positions), _CLEAR, _CLEAR
    elif side_by_side or found.occasions:
        ask, mention = _WITH_A_NAME if found.occasions else _DOUBTFUL, _SUGGESTIVE
    else:
        ask, mention = _CLEAR, _CLEAR
    if (side_by_side or found.occasions) and _shows(alike, ask):
        raise Question(
            f"The values of {names} are related row by row, more than chance explains. Does each "
            "row hold the same subject in every sample?",
            _PAIRS,
        )
    note = (
        f"The values of {names} seem to be related in the order of their rows. If they are of the "
        "same subjects, say that they are pairs."
    )
    return DesignColumns(notes=(note,) if _shows(alike, mention) else ())


def _strata(found: Observations, design: DesignColumns) -> DesignColumns:
    """Sites or batches that hold several samples. Pairs need none: each is its own stratum."""
    columns = {column.name: column for column in found.labellings}
    if found.wide or (design.subject in columns and columns[design.subject].shared == 1):
        return design
    for name, column in columns.items():
        if name == design.subject or column.nested or column.levels < 2:
            continue
        if suggests(name, "stratum"):
            note = (
                f"Compared within each {quoted(name)}, since its name says that these are strata."
            )
            return replace(design, strata=name, notes=(*design.notes, note))
        site = suggests(name, "site") and column.repeated
        if site and found.resemblance(column).pvalue <= _DOUBTFUL:
            raise Question(
                f"The values differ from one {quoted(name)} to another, which can hide a "
                "difference or mimic one. Should the samples be compared within each?",
                _as_strata(name) | {"Pool them": {"strata": False}},
            )
    return design


def _count_strata(found: Observations, design: DesignColumns) -> DesignColumns:
    """In a table of counts, any further column of labels splits the counts by something."""
    names = [c.name for c in found.labellings if c.levels > 1 and c.repeated and not c.nested]
    if design.subject or not names:
        return design
    raise Question(
        f"The counts are also split by {listed(names, 4)}. Pooling them can hide a difference or "
        "mimic one. Should the samples be compared within each?",
        {text: answer for name in names[:4] for text, answer in _as_strata(name).items()}
        | {"Pool them": {"strata": False}},
    )


def _shows(alike: Resemblance, level: float) -> bool:
    return alike.pvalue <= level and alike.correlation >= _WEAK


def _as_subject(column: Labelling) -> dict[str, dict[str, object]]:
    return {f"Each {quoted(column.name)} is one subject": {"subject": column.name}}


def _as_strata(name: str) -> dict[str, dict[str, object]]:
    return {f"Compare within each {quoted(name)}": {"strata": name}}

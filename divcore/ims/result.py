"""The result of ``screen``, and how it reads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from divcore.errors import InputError
from divcore.ims.checking import BLANK, FAILED, NO_MODEL, TESTED, Check, Model, check, model_curve
from divcore.ims.components import component_table
from divcore.ims.inspection import Inspection, describe_residual, residual_in_brief
from divcore.ims.mixture import Mixture
from divcore.ims.preprocessing import Signal
from divcore.ims.provenance import OTHER_MEASUREMENT
from divcore.ims.settings import Settings
from divcore.resampling.pvalues import benjamini_hochberg
from divcore.results import Result
from divcore.wording import capitalised, counted, listing, number, percent, probability, span

_NAMED_MISFITS = 5
_WORST_ROWS = 10
_UNTESTED = {
    BLANK: "nothing rises clear of the noise",
    FAILED: "the fit failed, or has nothing in the window",
    NO_MODEL: "the supplied fit does not cover them",
}


@dataclass(frozen=True, eq=False, repr=False)
class Screening(Result):
    """The fits and tests of ``total`` slices, or as many as are done until it is ``finished``.

    ``table`` has a row for each slice, ``peaks`` one for each component, and ``agreement``
    compares the two tests. ``inspect`` looks at one slice closely.
    """

    signal: Signal
    settings: Settings
    models: Mapping[int, Model] | None
    model_notes: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    finished: bool = False
    refitted: tuple[int, ...] = ()

    @property
    def total(self) -> int:
        return len(self.signal.indices[:: self.settings.every])

    @property
    def supplied(self) -> bool:
        """Whether the ``models`` were fitted elsewhere."""
        return self.models is not None

    @cached_property
    def table(self) -> pd.DataFrame:
        """Indexed by the slice's number in the file.

        A ``misfit`` leaves a residual beyond the noise: its ``residual_ratio`` is over 1. That
        residual is ``residual_height`` counts high, at ``residual_position`` in ms (or in s).
        """
        checks, direction = self.checks, self.signal.direction
        index = pd.Index([check.index for check in checks], name=direction.key, dtype=int)
        divergence, ad = np.reshape([check.pvalues for check in checks], (-1, 2)).T
        sizes = [len(c.model) if isinstance(c.model, Mixture) else None for c in checks]
        distances = np.array([check.distance for check in checks])
        columns = {
            direction.position: self.signal.positions[index],
            "status": pd.array([check.status for check in checks], dtype="str"),
            "n_components": pd.array(sizes, dtype="Int64"),
            "hellinger_distance": distances,
            "noise_distance": np.array([check.noise_distance for check in checks]),
            "divergence": np.array([check.divergence for check in checks]),
            "pvalue_divergence": divergence,
            "pvalue_ad": ad,
            "pvalue_divergence_adjusted": benjamini_hochberg(divergence),
            "pvalue_ad_adjusted": benjamini_hochberg(ad),
            "misfit": np.array([check.misfit for check in checks], dtype=bool),
            "residual_ratio": np.array([check.residual.ratio for check in checks]),
            "residual_height": np.array([check.residual.height for check in checks]),
            "residual_position": np.array([check.residual.place for check in checks]),
            "n_resamples": np.array([check.shuffles[0] for check in checks], dtype=int),
            "clipped_share": np.array([c.clipped / (c.clipped + c.area or 1) for c in checks]),
        }
        return pd.DataFrame(columns, index=index)

    @cached_property
    def peaks(self) -> pd.DataFrame:
        """Each component's mode, width, height and share. ``screen`` takes it back as a model."""
        return component_table(self.signal, self.checks)

    @cached_property
    def tested(self) -> pd.DataFrame:
        return self.table[self.table["status"] == TESTED]

    @cached_property
    def worst(self) -> pd.DataFrame:
        """The tested slices: misfits first, by their residual, and then by Hellinger distance."""
        rows = self.tested
        beyond = rows["residual_ratio"].where(rows["misfit"], 0)
        return rows.iloc[np.lexsort([-rows["hellinger_distance"], -beyond])]

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """The fits that each test rejects, with the count that true models would give.

        The tests are not independent, so the expected counts come from the shuffles.
        """
        first, second = (
            self.tested[f"pvalue_{test}"] <= self.settings.alpha for test in ("divergence", "ad")
        )
        one, other, both = sum((check.chance for check in self.checks), np.zeros(3))
        cells = [(True, True), (True, False), (False, True), (False, False)]
        return pd.DataFrame(
            {
                "count": [int(((first == a) & (second == b)).sum()) for a, b in cells],
                "expected": [both, one - both, other - both, len(first) - one - other + both],
            },
            index=pd.Index(["both", "divergence", "ad", "neither"], name="rejected_by"),
        )

    def inspect(self, index: int, n_components: int | None = None) -> Inspection:
        """One slice with its model and tests; with ``n_components``, fitted anew."""
        found = next((c for c in self.checks if c.index == index), None)
        settings, noun, notes = self.settings, self.signal.direction.noun, []
        if found is None:
            raise InputError(f"There is no {noun} {index!r} in the table. Pick one of its index.")
        data = self.signal.cut(found.index)
        if n_components is not None:
            settings = replace(settings, n_components=n_components)
            found = check(data, found.index, settings)
            notes.append(
                "This is a trial fit. The tables keep the first one, unless you keep this one."
            )
        if found.model is None:
            raise InputError(
                f"{capitalised(noun)} {index} has no fit to show ({found.status}). Pick another."
            )
        if found.misfit and found.pvalues[0] > settings.alpha:
            notes.append(
                f"The residual holds too little of the area for {settings.n:,} draws to show it, "
                "so the divergence test passes the fit. Go by the residual."
            )
        model = model_curve(data, found.model)
        return Inspection(self.signal, settings, found, data, model, tuple(notes))

    def keep(self, trial: Inspection) -> "Screening":
        """The screening with a trial fit from ``inspect`` in place of that slice's own."""
        index = trial.check.index
        if trial.signal is not self.signal:
            raise InputError("That fit comes from another screening. Keep one from its inspect.")
        checks = tuple(trial.check if c.index == index else c for c in self.checks)
        return replace(self, checks=checks, refitted=tuple(sorted({*self.refitted, index})))

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        signal, direction = self.signal, self.signal.direction
        notes = [note for note in self.model_notes if note != OTHER_MEASUREMENT]
        notes += signal.spectrogram.notes
        if self.refitted:
            numbers = listing([str(index) for index in self.refitted])
            noun = direction.plural if self.refitted[1:] else direction.noun
            notes.append(f"The user chose the number of components for {noun} {numbers}.")
        if not self.finished:
            when = f"at {len(self.checks):,} of {self.total:,} {direction.plural}"
            if len(self.checks) == self.total:
                when = "before the smallest p-values had all their shuffles"
            notes.append(f"The screening stopped early, {when}.")
        for status, cause in _UNTESTED.items():
            if count := int((self.table["status"] == status).sum()):
                notes.append(f"{count:,} of the {direction.plural} could not be tested: {cause}.")
        rejected = self.table["pvalue_divergence_adjusted"] <= self.settings.alpha
        if count := int((rejected & ~self.table["misfit"]).sum()):
            notes.append(
                f"Not counted as misfits: {count:,} rejected even after adjusting, but with no "
                "residual beyond the noise."
            )
        if self.settings.every > 1:
            notes.append(f"One {direction.noun} in {self.settings.every:,} was screened.")
        kept, clipped = np.sum([(0, 0), *((c.area, c.clipped) for c in self.checks)], axis=0)
        if self.settings.compensate_rip and clipped:
            mostly = int((self.table["clipped_share"] > 0.5).sum())
            notes.append(
                f"After RIP compensation, {percent(clipped / (kept + clipped))} of the remaining "
                "area was below zero and was clipped."
                + (f" In {mostly:,} of the {direction.plural} it was over half." if mostly else "")
            )
        return tuple(notes)

    def sentences(self) -> list[str]:
        if self.tested.empty:
            reason = "could be tested" if self.checks else "has been tested yet"
            return [f"No {self.signal.direction.noun} {reason}."]
        warning = [note for note in self.model_notes if note == OTHER_MEASUREMENT]
        return [self._verdict(), *warning, *self._grounds(), self._quality(), self._rejections()]

    def window(self) -> str:
        """The part of each slice that the fits and tests cover, in a sentence."""
        direction, x = self.signal.direction, self.signal.x
        return f"The fits cover {direction.name} times {span(x[0], x[-1])} {direction.unit}."

    def _verdict(self) -> str:
        """The answer: how many misfits there are and, if they are few, where."""
        direction, misfits = self.signal.direction, self.tested[self.tested["misfit"]]
        if len(self.tested) == 1:
            return f"The one fit is {'not ' if misfits.empty else ''}a misfit."
        fits = f"{len(self.tested):,} fits"
        if misfits.empty:
            return f"No misfit stands out among {fits}."
        places = listing([number(place, 4) for place in misfits[direction.position]])
        where = f", at {places} {direction.position_unit}" if len(misfits) <= _NAMED_MISFITS else ""
        verb = "stands out as a misfit" if len(misfits) == 1 else "stand out as misfits"
        return f"{len(misfits):,} of {fits} {verb}{where}."

    def _grounds(self) -> list[str]:
        """What is wrong with the worst misfit."""
        misfits = [check for check in self.checks if check.misfit]
        if not misfits:
            return []
        worst = max(misfits, key=lambda check: check.residual.ratio)
        which = f"{self.signal.direction.noun} {worst.index}"
        if len(misfits) > 1:
            which = f"the worst, {which}"
        return [f"In {which}, {describe_residual(self.signal, worst)}."]

    def _quality(self) -> str:
        distances = self.tested["hellinger_distance"]
        median, worst = number(distances.median(), 2), number(distances.max(), 2)
        if len(distances) == 1:
            return f"Its Hellinger distance is {worst} (0 is a perfect fit)."
        return (
            f"Over all fits, the Hellinger distance is typically {median} and at worst {worst} "
            "(0 is a perfect fit)."
        )

    def _rejections(self) -> str:
        """What the two tests reject one fit at a time, beside what chance gives."""
        count, expected = self.agreement["count"], self.agreement["expected"]
        first, second = count["both"] + count["divergence"], count["both"] + count["ad"]
        return (
            f"The divergence test rejects {counted(first, 'fit')} and Anderson-Darling {second:,}, "
            f"where chance would give about {number(expected['both'] + expected['divergence'], 2)}."
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.tested.empty:
            return {}
        return {"Where the two tests agree": self.two_by_two(), "Worst fits": self._worst_table()}

    def two_by_two(self) -> pd.DataFrame:
        """``agreement`` for people to read."""
        both, first, second, neither = (
            f"{count:,.0f} (chance: {expected:,.1f})"
            for count, expected in self.agreement.to_numpy()
        )
        return pd.DataFrame(
            {
                "Divergence test": ["rejects", "does not"],
                "AD rejects": [both, second],
                "AD does not": [first, neither],
            }
        )

    def _worst_table(self) -> pd.DataFrame:
        rows, direction = self.worst.head(_WORST_ROWS), self.signal.direction
        columns = {
            capitalised(direction.key): list(rows.index),
            f"At ({direction.position_unit})": [number(x, 4) for x in rows[direction.position]],
            "Components": [number(size) for size in rows["n_components"]],
            "Distance": [number(distance) for distance in rows["hellinger_distance"]],
        }
        titles = {
            "divergence": "p (divergence)",
            "divergence_adjusted": "Adjusted p",
            "ad": "p (AD)",
        }
        for name, title in titles.items():
            columns[title] = [probability(p, self.settings.alpha) for p in rows[f"pvalue_{name}"]]
        if rows["misfit"].any():
            checks = {check.index: check for check in self.checks if check.misfit}
            columns["Misfit"] = [
                residual_in_brief(self.signal, checks[i]) if i in checks else "no"
                for i in rows.index
            ]
        table = pd.DataFrame(columns)
        return table.drop(columns="Components") if rows["n_components"].isna().all() else table

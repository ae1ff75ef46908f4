"""The exports of a study."""

from dataclasses import dataclass
from typing import Any

from divcore.report.export import Export, Tables
from divcore.studies.accuracy import Accuracy
from divcore.studies.power import Power
from divcore.studies.reproduction import Reproduction
from divcore.studies.sample_size import SampleSize

StudyResult = Power | Accuracy | Reproduction


@dataclass(frozen=True, eq=False)
class StudyExport(Export[StudyResult]):
    """``name`` is that of its table's file."""

    name: str = "study"

    def record(self) -> dict[str, Any]:
        result = self.result
        record: dict[str, Any] = {"summary": result.sentences()}
        if isinstance(result, SampleSize):
            record["needed"] = result.needed and result.needed[0]
        if isinstance(result, Reproduction):
            record["seconds"] = result.seconds
        return record | {"table": result.table, "notes": result.notes}

    def tables(self) -> Tables:
        return {self.name: ("CSV", lambda: self.result.table)}

"""The signs of a column of subjects that hold for one variable and for tables alike."""

import re

import pandas as pd

# With fewer clusters than this in each of two samples, no test can reach p = 0.05.
FEWEST_CLUSTERS = 4
NUMBER = r"( ?(id|no|nr|num|number|code|name))?"
SUBJECT = (
    r"id|p?id (no|nr|number)|pid|u?subj ?id|(subj(ect)?|participant|patient|person|individual"
    r"|respondent|volunteer|user|customer|student|donor|animal|mouse|rat|pair|cluster|litter|cage"
    rf"|proband|sujet|sujeto|paciente){NUMBER}"
)


def words_of(name: object) -> str:
    """A name in lower case, with one space between its words and no punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def names_subjects(name: object) -> bool:
    """Whether a column is called what people call their subjects.

    Examples
    --------
    >>> [names_subjects(name) for name in ("PatientID", "patientid", "litter", "store_id")]
    [True, True, True, False]
    """
    return re.fullmatch(SUBJECT, words_of(name)) is not None


def count_from_start(labels: pd.Index) -> bool:
    """Whether distinct labels run 1, 2, 3, as row numbers do. A few may be absent."""
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce").to_numpy(float)
    return bool(0 <= numbers.min() <= 2 and numbers.max() <= 1.1 * len(numbers) + 1)

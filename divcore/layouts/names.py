"""What the name of a column or a group suggests about the design."""

import re
from collections.abc import Iterable

from divcore.data.subject_labels import NUMBER, SUBJECT, words_of

_PATTERNS = {
    "subject": SUBJECT,
    "stratum": rf"(strat(um|a)|block){NUMBER}",
    "site": r"(site|cent(er|re)|clinic|hospital|school|classroom|village|ward"
    r"|lab|batch|plate|lot|dept|department|study"
    rf"|experiment|rep(licate)?|run|session){NUMBER}",
    "count": r"(.* )?(counts?|cnt|freq|frequency|anzahl|tally|occurrences)( .*)?|n|num|number"
    r"|(n|num|number of) .+|.+ n|users|visitors|respondents|people|patients|cases|votes|rows",
    "frequency": r"freq|frequency|count star|häufigkeit",
    "share": r"(.* )?(percent(age)?|pct|share|prop(ortion)?|cum(ulative)?|total|sum|all)( .*)?|",
    "scale": r"(.* )?(value|rating|score|stars?|grade|answer|response|outcome|result|level|bin"
    r"|bucket|range|age|size|length|latency|ms|duration)s?( .*)?",
    "unit": r"(.* )?(plot|quadrat|trap|transect|well|dish|plant|tree|week|hour|dose)( .*)?",
    "before": r"(.* )?(before|pre|pre ?(test|treatment|op)|baseline|vorher|avant|antes)( .*)?",
    "after": r"(.* )?(after|post|post ?(test|treatment|op)|follow ?up|endline|nachher|après"
    r"|después)( .*)?",
    "between": r"(.* )?(during|mid|midline)( .*)?",
    "rank word": r"(.* )?((dis)?agree|(dis|un)?satisfied|never|always|often|poor|good|excellent"
    r"|low|high|mild|severe|(un)?likely|worse|better)( .*)?",
    "centre": r"(.* )?(mean|avg|average|median)( .*)?",
    "error": r"(.* )?(sd|se|sem|std|stdev|std (dev|err|error)|standard (deviation|error))( .*)?",
    "bin": r"(.* )?(bin|bucket)( .*)?",
    "unknown": r"unknown|missing|not (known|stated|given)|no (answer|response)|don t know|refused",
    "negative": r"no?|false|f|fail(ed|ure)?|reject(ed)?|denied|absent|neg(ative)?|died|dead|lost"
    r"|low|bad|(not|non|no) .*|(un|non|dis|in).{4,}",
}


def suggests(name: object, meaning: str) -> bool:
    """Whether a name has this meaning, whatever its case and punctuation.

    Examples
    --------
    >>> suggests("PatientID", "subject"), suggests("bp_pre", "before"), suggests("price", "before")
    (True, True, False)
    """
    return re.fullmatch(_PATTERNS[meaning], words_of(name)) is not None


def before_and_after(names: Iterable[str]) -> list[str]:
    """The names that are occasions, if there is both a before and an after among them."""
    found = {
        name: meaning
        for name in names
        for meaning in ("before", "between", "after")
        if suggests(name, meaning)
    }
    return list(found) if {"before", "after"} <= set(found.values()) else []

"""Ion mobility spectrometry: read a measurement, find its peaks, and test fits to it."""

from divcore.ims.inspection import Inspection
from divcore.ims.mixture import Mixture
from divcore.ims.peaks.alignment import align
from divcore.ims.peaks.finding import find_peaks
from divcore.ims.peaks.result import Peaks
from divcore.ims.reading import read
from divcore.ims.result import Screening
from divcore.ims.screening import screen
from divcore.ims.simulation import Simulation, simulate
from divcore.ims.spectrogram import Spectrogram
from divcore.ims.supplied import read_fit

__all__ = [
    "Inspection",
    "Mixture",
    "Peaks",
    "Screening",
    "Simulation",
    "Spectrogram",
    "align",
    "find_peaks",
    "read",
    "read_fit",
    "screen",
    "simulate",
]

"""Ion mobility spectrometry: read a measurement, fit its spectra, and find the bad fits."""

from divcore.ims.inspection import Inspection
from divcore.ims.mixture import Mixture
from divcore.ims.reading import read
from divcore.ims.result import Screening
from divcore.ims.screening import screen
from divcore.ims.simulation import Simulation, simulate
from divcore.ims.spectrogram import Spectrogram
from divcore.ims.supplied import read_fit

__all__ = [
    "Inspection",
    "Mixture",
    "Screening",
    "Simulation",
    "Spectrogram",
    "read",
    "read_fit",
    "screen",
    "simulate",
]

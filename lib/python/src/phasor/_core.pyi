from collections.abc import Sequence
from typing import ClassVar

from ._arguments import Array

version: str

class Fft:
    def __init__(
        self,
        shape: Sequence[int],
        axes: Sequence[int],
        sample_strides: Sequence[int],
        bin_strides: Sequence[int],
        threads: int,
        /,
    ) -> None: ...
    def forward(self, samples: Array, bins: Array, scale: float, /) -> None: ...
    def inverse(self, bins: Array, samples: Array, scale: float, /) -> None: ...

class Float32Fft(Fft): ...
class Float64Fft(Fft): ...
class Complex64Fft(Fft): ...
class Complex128Fft(Fft): ...

def mirror_bins(bins: Array, axes: Sequence[int], /) -> None: ...
def forget_engines() -> None: ...
def address_of(array: Array, /) -> int: ...
def usable_cores() -> int: ...

class MagnitudeNorm:
    __members__: ClassVar[dict[str, MagnitudeNorm]]

class PhaseRange:
    __members__: ClassVar[dict[str, PhaseRange]]

class Window:
    __members__: ClassVar[dict[str, Window]]

class Detrend:
    __members__: ClassVar[dict[str, Detrend]]

class Weighting:
    __members__: ClassVar[dict[str, Weighting]]

def rfft2d(x: Array, height: int, width: int, /) -> Array: ...
def magphase(
    gx: Array, gy: Array, norm: MagnitudeNorm, phase_range: PhaseRange, integer: bool, /
) -> tuple[Array, Array]: ...

class DelayRows:
    def __init__(self, item_size: int, rows: int, samples: int, /) -> None: ...
    def process(self, block: Array, delayed: Array, /) -> None: ...

class Taper:
    def __init__(self, window: Window, beta: float = ..., /) -> None: ...

class SignalFormat:
    def __init__(self, channels: int, rate: float, is_iq: bool, centre_hz: float, /) -> None: ...

class LevelScale:
    def __init__(self, gain: float, unit: str, is_iq: bool, /) -> None: ...
    def level(self, power: float, /) -> float: ...

class WelchOptions:
    def __init__(self, frame: int, window: Taper, detrend: Detrend, /) -> None: ...

class PeakOptions:
    def __init__(self, count: int, min_hz: float, max_hz: float, weighting: Weighting, /) -> None: ...

class DistortionOptions:
    def __init__(self, harmonics: int, min_hz: float, max_hz: float, frame: int, window: Taper | None, /) -> None: ...

class AudioLagOptions:
    def __init__(self, max_lag: float, drift: bool, /) -> None: ...

class ImageLagOptions:
    def __init__(self, max_lag: float, rotation: bool, /) -> None: ...

class Message:
    text: str
    code: str
    facts: list[tuple[str, str]]
    is_warning: bool

class AudioPeak:
    channel: int
    frequency_hz: float
    power: float

class Distortion:
    frequency_hz: float
    power: float
    thd_db: float
    thdn_db: float
    snr_db: float
    sinad_db: float
    sfdr_db: float
    enob: float

class AudioLag:
    samples: float
    polarity: int
    confidence: float
    drift_ppm: float

class ImageLag:
    dy: float
    dx: float
    confidence: float
    angle_deg: float
    scale: float

def peaks(
    block: Array, signal: SignalFormat, welch: WelchOptions, options: PeakOptions, /
) -> tuple[list[AudioPeak], list[Message]]: ...
def distortion(
    block: Array, signal: SignalFormat, options: DistortionOptions, /
) -> tuple[Distortion, list[Message]]: ...
def audio_lag(a: Array, b: Array, options: AudioLagOptions, /) -> tuple[AudioLag, list[Message]]: ...
def image_lag(a: Array, b: Array, options: ImageLagOptions, /) -> tuple[ImageLag, list[Message]]: ...

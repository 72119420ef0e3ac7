"""Times whole commands beside the tools that people use today, and prints Markdown tables."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

PYTHON = "/usr/bin/python3"
PEER_SCRIPTS = {
    "picture.py": """import sys, cv2, numpy
bins = cv2.dft(cv2.imread(sys.argv[1], cv2.IMREAD_GRAYSCALE).astype("f4"), flags=cv2.DFT_COMPLEX_OUTPUT)
levels = numpy.fft.fftshift(cv2.log(1 + cv2.magnitude(*cv2.split(bins))))
cv2.imwrite("out/peer.png", cv2.convertScaleAbs(levels, alpha=255 / levels.max()))""",
    "bins.py": """import numpy, scipy.fft
numpy.save("out/peer.npy", scipy.fft.rfft2(numpy.load("2048.npy"), workers=-1))""",
    "table.py": """import numpy, PIL.Image
bins = numpy.fft.rfft2(PIL.Image.open("1024.png")).ravel()
row, col = numpy.divmod(numpy.arange(bins.size), 513)
cells = numpy.column_stack([row, col, numpy.fft.fftfreq(1024)[row], col / 1024, bins.real, bins.imag])
numpy.savetxt("out/peer.csv", cells, fmt="%.9g", delimiter=",")""",
    "edges.py": """import cv2, numpy
image = cv2.imread("2048.png", cv2.IMREAD_GRAYSCALE)
gradients = [cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx) for dx in (1, 0)]
for name, part in zip("mp", cv2.cartToPolar(*gradients, angleInDegrees=True)):
    numpy.save(f"out/{name}.npy", part)""",
    "double.py": """import numpy, scipy.fft
numpy.save("out/peer.npy", scipy.fft.rfft2(numpy.load("2048.npy").astype(float), workers=-1))""",
    "welch.py": """import sys, numpy, scipy.signal, soundfile
if sys.argv[1].endswith(".csv"):
    samples = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)[:, 1:]
else:
    samples, _ = soundfile.read(sys.argv[1], dtype="float32")
numpy.save("out/peer.npy", scipy.signal.welch(samples.T, nperseg=8192, detrend=False)[1])""",
    "correlate.py": """import scipy.signal, soundfile
samples, _ = soundfile.read("one.wav", dtype="float32")
print(scipy.signal.fftconvolve(samples[:, 1], samples[::-1, 0]).argmax())""",
    "register.py": """import cv2
images = [cv2.imread(name, cv2.IMREAD_GRAYSCALE).astype("f4") for name in ("2048.png", "shifted.png")]
print(cv2.phaseCorrelate(*images))""",
    "steady.py": """import cv2, numpy, tifffile
pages = tifffile.imread("drift.tif").astype("f4")
total = numpy.zeros_like(pages[0])
for page in pages:
    move = numpy.column_stack([numpy.eye(2), cv2.phaseCorrelate(page, pages[0])[0]])
    total += cv2.warpAffine(page, move, page.shape, flags=cv2.INTER_CUBIC)
tifffile.imwrite("out/peer.tif", total / len(pages))""",
    "deblur.py": """import numpy, PIL.Image, skimage.restoration
image = numpy.asarray(PIL.Image.open("1024.png"), "f4")
numpy.save("out/peer.npy", skimage.restoration.richardson_lucy(image, numpy.load("blur.npy"), 20, clip=False))""",
}
DELAY = "delay ten.wav --by 480 -o out/x.wav"
JOBS = [
    (
        "2048² PNG to spectrum PNG",
        "rfft2d 2048.png -o out/x.png",
        {"OpenCV script": f"{PYTHON} picture.py 2048.png", "libvips": "vips spectrum 2048.png out/x.png"},
    ),
    (
        "12-megapixel JPEG to spectrum PNG",
        "rfft2d big.jpg -o out/x.png",
        {"OpenCV script": f"{PYTHON} picture.py big.jpg"},
    ),
    ("2048² NPY to complex NPY", "rfft2d 2048.npy -o out/x.npy", {"SciPy script": f"{PYTHON} bins.py"}),
    (
        "the same in double precision",
        "rfft2d 2048.npy --precision double -o out/x.npy",
        {"SciPy script": f"{PYTHON} double.py"},
    ),
    ("1024² PNG to CSV", "rfft2d 1024.png -o out/x.csv", {"NumPy script": f"{PYTHON} table.py"}),
    (
        "edges of a 2048² PNG to NPY",
        "magphase 2048.png --magnitude out/m.npy --phase out/p.npy",
        {"OpenCV script": f"{PYTHON} edges.py"},
    ),
    ("lag of two 2048² PNGs", "lag 2048.png shifted.png", {"OpenCV script": f"{PYTHON} register.py"}),
    (
        "align and average 50 pages of 1024²",
        "align drift.tif --average out/x.tif",
        {"OpenCV script": f"{PYTHON} steady.py"},
    ),
    (
        "deconvolve 1024², 20 iterations",
        "filter 1024.png --deconvolve blur.npy --iterations 20 -o out/x.npy",
        {"scikit-image script": f"{PYTHON} deblur.py"},
    ),
    (
        "delay, ten minutes of stereo",
        DELAY,
        {
            "SoX": "sox ten.wav out/x.wav delay 480s 480s",
            "FFmpeg": "ffmpeg -v error -i ten.wav -af adelay=480S:all=1 out/x.wav",
        },
    ),
    ("the same, against a copy", DELAY, {"dd": "dd if=ten.wav of=out/x.wav bs=256K"}),
    (
        "spectrogram of the same",
        "spectrogram ten.wav -o out/x.png",
        {"SoX": "sox ten.wav -n remix - spectrogram -o out/x.png"},
    ),
    ("spectrum of the same", "spectrum ten.wav -o out/x.npy", {"SciPy script": f"{PYTHON} welch.py ten.wav"}),
    (
        "low-pass filter on the same",
        "filter ten.wav --lowpass 4k -o out/x.wav",
        {"SoX": "sox -D ten.wav out/x.wav sinc -a 90 -t 800 -4k"},
    ),
    (
        "notch filter on the same",
        "filter ten.wav --notch 50 -o out/x.wav",
        {"SoX, a biquad": "sox -D ten.wav out/x.wav bandreject 50 5h"},
    ),
    ("lag, a minute of stereo", "lag one.wav", {"SciPy script": f"{PYTHON} correlate.py"}),
    (
        "spectrum of a CSV of two million rows",
        "spectrum logger.csv -o out/x.npy",
        {"SciPy script": f"{PYTHON} welch.py logger.csv"},
    ),
    ("start-up, a 16² PNG", "rfft2d 16.png -o out/x.npy", {"an empty process": "/bin/true"}),
    (
        "1,000 small images in one batch",
        "rfft2d many -o 'out/{stem}.npy'",
        {"a shell loop over phasor": 'for f in many/*; do phasor rfft2d "$f" -o "out/${f#many/}.npy"; done'},
    ),
]
# Each measurement beside the plain command that has the same frames.
EXTRAS = [
    ("spectrum ten.wav --bands third -o out/x.csv", "spectrum ten.wav --frame 262144 -o out/x.csv"),
    ("stats ten.wav -o out/x.csv", "spectrum ten.wav --frame 65536 -o out/x.csv"),
    ("spectrogram ten.wav --mel 80 --frame 1024 -o out/x.npy", "spectrogram ten.wav -o out/x.npy"),
    ("spectrum ten.wav --smooth 6 -o out/x.csv", "spectrum ten.wav -o out/x.csv"),
    ("spectrum ten.wav --hold max -o out/x.csv", "spectrum ten.wav -o out/x.csv"),
    ("spectrum ten.wav --limit limit.csv -o out/x.csv", "spectrum ten.wav -o out/x.csv"),
    ("spectrum ten.wav --reference ten.wav -o out/x.csv", "spectrum ten.wav ten.wav -j 1 -o out/x.csv"),
    ("spectrum ten.wav ten.wav -o out/x.png", "spectrum ten.wav ten.wav -o out/x.csv"),
    ("response ten.wav --smooth 6 -o out/x.csv", "response ten.wav -o out/x.csv"),
    ("stats ten.wav --every 1s -o out/x.csv", "stats ten.wav -o out/x.csv"),
    ("stats ten.wav --every 1s --weighting a -o out/x.csv", "stats ten.wav --weighting a -o out/x.csv"),
    ("stats ten.wav --every 10s -o out/x.csv", "stats ten.wav -o out/x.csv"),
    ("stats ten.wav --every 1min -o out/x.csv", "stats ten.wav -o out/x.csv"),
    ("stats ten.wav --detrend mean -o out/x.csv", "stats ten.wav -o out/x.csv"),
    ("convert ten.wav -o out/x.wav", DELAY),
    ("lag drift.tif --against previous", "lag drift.tif"),
]


def photograph(height: int, width: int) -> Image.Image:
    """Noise whose amplitude falls with frequency, as a natural scene's does, with grain on top."""
    rng = np.random.default_rng(height)
    frequency = np.hypot(np.fft.fftfreq(height, 1)[:, None], np.fft.rfftfreq(width, 1)) + 1 / height
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((height, width))) / frequency**1.2, (height, width))
    return Image.fromarray((128 + 40 * field / field.std() + rng.normal(0, 1.5, field.shape)).clip(0, 255).astype("u1"))


def make_inputs() -> None:
    for name, script in PEER_SCRIPTS.items():
        Path(name).write_text(script)
    for side in (16, 64, 1024, 2048):
        photograph(side, side).save(f"{side}.png")
    np.save("2048.npy", np.asarray(Image.open("2048.png"), "f4"))
    big = photograph(3000, 4000)
    Image.merge("RGB", (big, big, big.transpose(Image.FLIP_LEFT_RIGHT))).save("big.jpg", quality=90)
    subprocess.run("sox -Rn -r 48000 -c 2 -b 16 ten.wav synth 600 pinknoise brownnoise vol 0.3", shell=True, check=True)
    subprocess.run("sox -D ten.wav one.wav trim 0 60 remix 1 1 delay 0 77s trim 0 60", shell=True, check=True)
    scene = np.asarray(Image.open("2048.png"))
    Image.fromarray(np.roll(scene, (21, -9), (0, 1))).save("shifted.png")
    tifffile.imwrite("drift.tif", np.stack([scene[2 * page :, page:][:1024, :1024] for page in range(50)]).astype("u2"))
    blur = np.exp(-(np.hypot(*np.ogrid[-10:11, -10:11]) ** 2) / 18)
    np.save("blur.npy", (blur / blur.sum()).astype("f4"))
    rows = np.random.default_rng(2).standard_normal((2_000_000, 4))
    rows[:, 0] = np.arange(len(rows)) / 1000
    np.savetxt("logger.csv", rows, fmt="%.6f", delimiter=",", header="time_s,ax,ay,az", comments="")
    Path("limit.csv").write_text("frequency_hz,low,high\n20,-200,0\n20000,-200,0\n")
    os.mkdir("many")
    for index in range(1000):
        os.link("64.png", f"many/{index}.png")


def measure(command: str) -> tuple[float, float]:
    """Milliseconds and peak megabytes."""
    shutil.rmtree("out", ignore_errors=True)
    os.mkdir("out")
    start = time.perf_counter()
    subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "memory", "sh", "-c", command], check=True, capture_output=True)
    return 1e3 * (time.perf_counter() - start), int(Path("memory").read_text()) / 1024


def plain_copy(command: str) -> str:
    """A command that only reads what `command` reads and writes as many bytes: the limit that memory sets."""
    measure(command)
    written = sum(file.stat().st_size for file in Path("out").iterdir())
    source = command.split()[2].replace("many", "many/*")
    return f"cat {source} > /dev/null; dd if=/dev/zero of=out/x bs=256K count={written} iflag=count_bytes"


def race() -> None:
    print("\nWhole commands\n\n| Job | ms | MB | Fastest peer | ms | MB | Peer over ours | Ours over copy |")
    print("|---" * 8 + "|")
    for title, ours, peers in JOBS:
        commands = {"phasor": f"phasor {ours}", "copy": plain_copy(f"phasor {ours}"), **peers}
        turns = [{who: measure(line) for who, line in commands.items()} for _ in range(50 if "start" in title else 3)]
        best = {who: min(turn[who] for turn in turns) for who in commands}
        peer = min(peers, key=best.__getitem__)
        cells = [f"{best[who][0]:.1f} | {best[who][1]:.0f}" for who in ("phasor", peer)]
        ratios = f"{best[peer][0] / best['phasor'][0]:.2f} | {best['phasor'][0] / best['copy'][0]:.1f}"
        print(f"| {title} | {cells[0]} | {peer} | {cells[1]} | {ratios} |", flush=True)


def extras() -> None:
    print("\nThe cost of a measurement\n\n| Command | ms | Plain command | ms | Ratio |\n|---|---|---|---|---|")
    for pair in EXTRAS:
        turns = [[measure(f"phasor {line}")[0] for line in pair] for _ in range(5)]
        best = np.min(turns, axis=0)
        cells = [f"`{line.split(' -o ')[0]}` | {ms:.0f}" for line, ms in zip(pair, best, strict=True)]
        print(f"| {cells[0]} | {cells[1]} | {best[0] / best[1]:.2f} |", flush=True)


def growth() -> None:
    print("\nTen times the size\n\n| Job | ms | MB | ms at 10× | MB at 10× |\n|---|---|---|---|---|")
    tile = np.asarray(Image.open("big.jpg").convert("L"))
    rows = "".join(f"{value:.6f},{-value:.6f}\n" for value in np.random.default_rng(1).standard_normal(1_000_000))
    for scale in (1, 10):
        Image.fromarray(np.tile(tile, (min(scale, 5), 1 + scale // 10))).save(f"{scale}.png", compress_level=1)
        Path(f"{scale}.csv").write_text(rows * scale)
    hours = "head -c $((691200000 * SCALE)) /dev/zero | phasor {} - --raw s16le:48000:2 > /dev/null"
    for title, command in (
        ("rfft2d, 12 megapixels", "phasor rfft2d SCALE.png -f npy > /dev/null"),
        ("magphase, 12 megapixels", "phasor magphase SCALE.png --magnitude /dev/null -f npy"),
        ("rfft2d, a million rows of CSV", "phasor rfft2d SCALE.csv -f npy > /dev/null"),
        ("delay, an hour from a pipe", hours.format("delay --by 10ms")),
        ("spectrum, an hour", hours.format("spectrum")),
        ("spectrogram picture, an hour", hours.format("spectrogram -f png")),
    ):
        figures = [measure(command.replace("SCALE", str(scale))) for scale in (1, 10)]
        print(f"| {title} |" + "".join(f" {ms:.0f} | {megabytes:.0f} |" for ms, megabytes in figures), flush=True)


def main() -> None:
    os.environ["PATH"] = f"{Path('build').resolve()}:{os.environ['PATH']}"
    in_memory = shutil.disk_usage("/dev/shm").free > 2**31
    with tempfile.TemporaryDirectory(dir="/dev/shm" if in_memory else None) as folder:
        os.chdir(folder)
        make_inputs()
        for name, part in (("commands", race), ("extras", extras), ("growth", growth)):
            if sys.argv[1:] in ([], [name]):
                part()


if __name__ == "__main__":
    main()

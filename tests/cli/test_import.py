"""sweep and import, on takes from simulated rooms."""

import numpy as np
import pytest
from rooms import Head, Room, read_wav, write_wav
from scipy.io import wavfile

DIRECTIONS = [(0, 0), (45, 0), (270, 0)]
IMPORT = ["import", "takes.csv", "-o", "few.sofa"]
SWEEP = ["--sweep", "sweep.wav"]
REFERENCE = ["--reference", "reference.wav"]


@pytest.fixture
def head(kemar):
    return Head(kemar)


@pytest.fixture
def measure(hrtfup, head):
    def in_room(room, directions=DIRECTIONS, seconds=1):
        hrtfup("sweep", "-o", "sweep.wav", "--rate", head.rate, "--seconds", seconds)
        room.measure(head, directions, hrtfup.folder)

    return in_room


def spectral_error_db(truth, path):
    """The worst direction's LSD from 500 Hz to 16 kHz, but for one common gain."""
    found = Head(path)
    hz = np.arange(500, 16000, 100)

    def spectra_db(of):
        responses = np.array([of.at(*direction) for direction in found.directions])
        taps = np.arange(responses.shape[2])
        return 20 * np.log10(abs(responses @ np.exp(-2j * np.pi * np.outer(taps, hz) / of.rate)))

    error = spectra_db(found) - spectra_db(truth)
    return np.sqrt(np.mean((error - np.median(error)) ** 2, axis=2)).mean(axis=1).max()


def rewrite(path, change):
    rate, samples = read_wav(path)
    write_wav(path, rate, change(samples))


@pytest.mark.parametrize(
    ("room", "seconds"),
    [
        (Room(snr_db=50, drift_ppm=0, recorder_rate=44100), 1),
        (Room(snr_db=50, drift_ppm=-100, recorder_rate=96000), 1),
        (Room(snr_db=50, drift_ppm=100), 15),
    ],
)
def test_takes_give_the_anechoic_responses(hrtfup, measure, head, kemar, room, seconds):
    measure(room, DIRECTIONS[:2], seconds)
    report = hrtfup(*IMPORT, *SWEEP, *REFERENCE)
    assert "take1.wav" in report.stdout
    assert spectral_error_db(head, hrtfup.folder / "few.sofa") < 1.5
    assert hrtfup.json("evaluate", kemar, "few.sofa")["itd_us"] < 12


@pytest.mark.parametrize("spellings", [("\u00eb", "e\u0308"), ("e\u0308", "\u00eb")])
def test_a_take_is_found_however_its_accents_are_encoded(hrtfup, head, spellings):
    typed, on_disk = spellings
    folder = hrtfup.folder / f"Chlo{typed}"
    folder.mkdir()
    response = Room().response(head, head.at(0, 0)).T.astype(np.float32)
    wavfile.write(folder / f"Zo{on_disk}.wav", head.rate, response)
    (folder / "takes.csv").write_text(f"file,azimuth,elevation\nZo{typed}.wav,0,0\n", "utf-8")
    hrtfup("import", folder / "takes.csv", "-o", "few.sofa")
    assert spectral_error_db(head, hrtfup.folder / "few.sofa") < 1.5


def test_ready_impulse_responses_need_no_sweep(hrtfup, head):
    (hrtfup.folder / "día 1").mkdir()
    room = Room()
    for azimuth, elevation in DIRECTIONS[:2]:
        response = room.response(head, head.at(azimuth, elevation))
        late = np.pad(response.T, [(7 * azimuth, 0), (0, 0)]).astype(np.float32)
        wavfile.write(hrtfup.folder / "día 1" / f"{azimuth}.wav", head.rate, late)
    manifest = "Ears\r\nAzimuth;Elevation;File\r\n0°;0;0.wav\r\n45,0°;0;45.wav\r\n"
    (hrtfup.folder / "día 1" / "takes.csv").write_text(manifest, encoding="utf-8-sig")
    hrtfup("import", "día 1/takes.csv", "-o", "few.sofa")
    assert spectral_error_db(head, hrtfup.folder / "few.sofa") < 1.5


def test_repeated_takes_become_one_direction(hrtfup, measure, head):
    measure(Room(snr_db=35), [(45, 0), (0, 0), (45, 0)])
    assert "different" not in hrtfup(*IMPORT, *SWEEP, *REFERENCE).stderr
    assert Head(hrtfup.folder / "few.sofa").directions.tolist() == [[45, 0], [0, 0]]
    assert spectral_error_db(head, hrtfup.folder / "few.sofa") < 1.5


def test_the_reported_snr_follows_the_rooms(hrtfup, measure):
    def reported_db(snr_db):
        (hrtfup.folder / "sweep.wav").unlink(missing_ok=True)
        measure(Room(snr_db=snr_db), [(0, 0)])
        return float(hrtfup(*IMPORT, *SWEEP, "--force").stdout.splitlines()[1].split()[2])

    assert reported_db(20) - reported_db(5) == pytest.approx(15, abs=2)


def test_every_bad_take_is_named_with_its_remedy(hrtfup, measure):
    noise = np.random.default_rng(0).normal
    faults = [
        (lambda x: 1.4 * x / abs(x).max(), "clipped; turn the recorder's gain down"),
        (lambda x: 0 * x, "it is silent"),
        (lambda x: x * [1, 0], "the right channel is silent"),
        (lambda x: noise(0, 0.01, x.shape), "the sweep cannot be heard"),
        (lambda x: x[:, 0], "it is mono; set the recorder to stereo"),
        (lambda x: x[:, [0, 0]], "it is mono: both channels"),
        (lambda x: x[:, ::-1], "left and right are swapped"),
        (lambda x: x[: 48000 * 19 // 10], "only part of the sweep"),
        (lambda x: x[:, [0, 1, 0]], "it has 3 channels"),
        (lambda x: np.c_[noise(0, 2e-3, len(x)), x[:, 1]], "left channel holds only noise"),
    ]
    measure(Room(snr_db=40), [(45, 0)] * (len(faults) + 1))
    for number, (change, _) in enumerate(faults):
        rewrite(hrtfup.folder / f"take{number}.wav", change)
    _, *named = hrtfup.refusal(*IMPORT, *SWEEP).split(") take")
    assert len(named) == len(faults)
    for number, (message, (_, words)) in enumerate(zip(named, faults, strict=True)):
        assert message.startswith(f"{number}.wav: ") and words in message


def test_a_knock_before_the_sweep_is_not_clipping(hrtfup, measure):
    measure(Room(), [(0, 0)])
    rewrite(hrtfup.folder / "take0.wav", lambda x: np.r_[np.ones((50, 2)), x])
    hrtfup(*IMPORT, *SWEEP)


def test_swapped_channels_and_clockwise_azimuths_can_be_put_right(hrtfup, measure):
    measure(Room(), [(45, 0)])
    hrtfup(*IMPORT, *SWEEP)
    expected = Head(hrtfup.folder / "few.sofa").at(45, 0)
    (hrtfup.folder / "takes.csv").write_text("file,azimuth,elevation\ntake0.wav,-45,0\n")
    assert "--mirror" in hrtfup.refusal(*IMPORT, *SWEEP, "--force")
    rewrite(hrtfup.folder / "take0.wav", lambda x: x[:, ::-1])
    hrtfup(*IMPORT, *SWEEP, "--force", "--mirror", "--swap-channels")
    assert np.array_equal(Head(hrtfup.folder / "few.sofa").at(45, 0), expected)


def test_a_wrong_angle_is_pointed_out(hrtfup, measure):
    measure(Room(), [(90, 0)])
    (hrtfup.folder / "takes.csv").write_text("file,azimuth,elevation\ntake0.wav,10,0\n")
    assert "take0.wav: the delay and level" in hrtfup(*IMPORT, *SWEEP).stderr


def test_a_missing_or_wrong_sweep_is_refused_and_no_take_is_overwritten(hrtfup, measure):
    measure(Room(), [(0, 0)])
    assert "--sweep" in hrtfup.refusal(*IMPORT)
    hrtfup("sweep", "-o", "other.wav", "--seconds", 1.5)
    assert "this very sweep file" in hrtfup.refusal(*IMPORT, "--sweep", "other.wav")
    assert "also an input" in hrtfup.refusal("import", "takes.csv", "-o", "take0.wav", "--force")


def test_upsample_sees_the_noise_of_the_takes(hrtfup, measure):
    def notices(snr_db):
        (hrtfup.folder / "sweep.wav").unlink(missing_ok=True)
        measure(Room(snr_db=snr_db), [(0, 0)])
        hrtfup(*IMPORT, *SWEEP, "--force")
        return hrtfup("upsample", "few.sofa", "-o", "out.sofa", "--grid", "10deg", "--force").stderr

    assert "found noise" not in notices(30)
    assert "found noise" in notices(-3)

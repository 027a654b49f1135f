"""`hrtfup upsample --method sh` in NumPy and SciPy: IN.sofa GRID OUT.sofa [once].

It works on all directions at once. It leaves out hrtfup's checks of the input and of the written
file, and its special care for DC and the bins above 20 kHz, so the comparison favours it.
"""

import os

import numpy as np
from scipy import fft, signal, sparse
from scipy.spatial import KDTree
from scipy.special import sph_legendre_p_all
from sofa_files import Sofa, vectors

from .serving import serve_or_run_once


def lags(responses, rate_hz):
    """In samples, from the envelopes below 3 kHz."""
    low = signal.sosfilt(signal.butter(10, 3000, fs=rate_hz, output="sos"), responses)
    length = 2 * responses.shape[-1]
    spectra = fft.rfft(abs(signal.hilbert(low)), length)
    correlation = fft.irfft(spectra[:, 1] * spectra[:, 0].conj())
    peak = correlation.argmax(1)
    before, top, after = np.take_along_axis(correlation, (peak[:, None] + [-1, 0, 1]) % length, 1).T
    whole = np.where(peak > length // 2, peak - length, peak)
    return whole + (before - after) / (2 * (before - 2 * top + after))


def head_lags(directions, rate_hz):
    leftness = vectors(directions)[:, 1]
    return rate_hz * 0.0875 / 343 * (np.arcsin(leftness) + leftness)


def harmonics(directions, order):
    """[directions, harmonics], and each harmonic's degree."""
    azimuth, elevation = np.radians(directions).T
    degree, m = np.array([(n, m) for n in range(order + 1) for m in range(-n, n + 1)]).T
    legendre = sph_legendre_p_all(order, order, np.pi / 2 - elevation)[0]
    turns = np.arange(1, order + 1)[:, None] * azimuth
    waves = np.r_[np.ones((1, len(azimuth))), 2**0.5 * np.cos(turns), 2**0.5 * np.sin(turns)[::-1]]
    return (legendre[degree, abs(m)] * waves[m]).T, degree


def shepard_weights(nodes, targets):
    """[targets, nodes]: how much of what the fit misses at each node is put back."""
    chords, columns = KDTree(vectors(nodes)).query(vectors(targets), 12)
    angles = np.maximum(np.degrees(2 * np.arcsin(np.minimum(chords / 2, 1))), 1e-9)
    reach = np.minimum(angles[:, -1:], 30)
    weights = np.maximum(8 * (1 / angles - 1 / reach), 0) ** 2
    weights /= 1 + weights.sum(1, keepdims=True)
    starts = 12 * np.arange(len(targets) + 1)
    return sparse.csr_array((weights.ravel(), columns.ravel(), starts), (len(targets), len(nodes)))


def interpolate(values, nodes, targets):
    order = min(3 * max(1, int(len(nodes) ** 0.5) - 1) // 2, 21)
    basis, degree = harmonics(nodes, order)
    gram = basis.T @ basis + np.diag(0.03 * (1 + degree * (degree + 1)))
    centred = values - values.mean(0)
    coefficients = np.linalg.solve(gram, basis.T @ centred)
    missed = shepard_weights(nodes, targets) @ (centred - basis @ coefficients)
    return values.mean(0) + harmonics(targets, order)[0] @ coefficients + missed


def synthesise(nepers, wanted, rate_hz):
    cepstrum = fft.irfft(nepers)
    taps = cepstrum.shape[-1]
    cepstrum[..., 1 : taps // 2] *= 2
    cepstrum[..., taps // 2 + 1 :] = 0
    spectra = np.exp(fft.rfft(cepstrum))

    def with_lags(lag):
        delays = 0.75e-3 * rate_hz + lag[:, None, None] * [[-0.5], [0.5]]
        return fft.irfft(spectra * np.exp(-2j * np.pi * fft.rfftfreq(taps) * delays))

    return with_lags(2 * wanted - lags(with_lags(wanted), rate_hz))


def upsample(source, grid, output):
    given = Sofa.read(source)
    is_list = grid.endswith(".csv")
    targets = np.loadtxt(grid, delimiter=",", skiprows=1) if is_list else Sofa.read(grid).directions
    with fft.set_workers(int(os.environ["OMP_NUM_THREADS"])):
        nepers = np.log(abs(fft.rfft(given.responses))).reshape(len(given.directions), -1)
        lag = lags(given.responses, given.rate_hz) - head_lags(given.directions, given.rate_hz)
        dense = interpolate(np.c_[nepers, lag], given.directions, targets)
        lag = dense[:, -1] + head_lags(targets, given.rate_hz)
        responses = synthesise(dense[:, :-1].reshape(len(targets), 2, -1), lag, given.rate_hz)
    Sofa(targets, responses, given.rate_hz).write(output)
    return {}


if __name__ == "__main__":
    serve_or_run_once(upsample)

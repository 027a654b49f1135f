#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include <hrtfup/base/parallel.hpp>
#include <hrtfup/hrtf/timing.hpp>
#include <hrtfup/signal/phase.hpp>

/// Puts into the samples what files keep of time elsewhere: in a spectrum's phase, or as delays.
namespace hrtfup {

/// Some simulators' spectra have the opposite sign of phase, so that their responses run backwards:
/// the louder ear hears last. If so, reverses them all and returns true.
inline bool reverse_if_backwards(HrirSet& set) {
  Fft fft(set.taps());
  double leverage = 0;
  double lag_us = 0;
  for (Index row = 0; row < set.size(); ++row) {
    const Spectrum left = fft.forward(set.response(row, left_ear));
    const Spectrum right = fft.forward(set.response(row, right_ear));
    const double ild_db = 10 * std::log10(left.abs2().sum() / right.abs2().sum());
    if (!std::isfinite(ild_db)) continue;
    std::complex<double> step = 0;  // of the phase from bin to bin, which a wrap does not disturb
    for (Index bin = 1; bin < fft.bins(); ++bin) {
      step += left[bin] * std::conj(right[bin]) * std::conj(left[bin - 1]) * right[bin - 1];
    }
    const double share = std::arg(step) / (2 * std::numbers::pi);
    leverage += ild_db * ild_db;
    lag_us += ild_db * 1e6 * share * static_cast<double>(set.taps()) / set.rate_hz;
  }
  const bool backwards = leverage > 9 && lag_us < -10 * leverage;  // heads give about +40 µs per dB
  if (!backwards) return false;
  for (MatrixD& ear : set.ears) {
    for (double* row = ear.data(); row < ear.data() + ear.size(); row += set.taps()) {
      std::reverse(row + 1, row + set.taps());
    }
  }
  return true;
}

/// Moves delays (samples; [directions, 2]) into the responses. What both ears share is dropped.
/// The length stays unless that would push a part worth hearing past the end.
inline void apply_delays(HrirSet& set, MatrixD delays) {
  require(delays.allFinite(), "a delay is not a number");
  for (Index row = 0; row < delays.rows(); ++row) {
    const double shared = std::min(delays(row, left_ear), delays(row, right_ear));
    for (const int ear : both_ears) delays(row, ear) -= shared;
  }
  if (delays.maxCoeff() == 0) return;
  require(delays.maxCoeff() < 0.01 * set.rate_hz, "the ears' delays differ by ", delays.maxCoeff(),
          " samples, which no head causes");
  unwrap_onsets(set);                 // padding would part a wrapped onset from its response
  constexpr double lead_samples = 4;  // room for a fractional delay's ringing
  delays.array() += lead_samples;

  const auto longest = static_cast<Index>(std::ceil(delays.maxCoeff()));
  const auto overruns = [&](const MatrixD& ear) {
    return ear.rightCols(std::min(longest, ear.cols())).squaredNorm() > 1e-3 * ear.squaredNorm();
  };
  if (overruns(set.ears[left_ear]) || overruns(set.ears[right_ear])) {
    const Index taps = (set.taps() + longest + 31) / 32 * 32;  // a length that suits the FFT
    check_size(set.size(), taps);
    set.pad_to(taps);
  }
  parallel_chunks(set.size(), [&](Chunk chunk) {
    Fft fft(set.taps());
    for (Index row = chunk.begin; row < chunk.end; ++row) {
      for (const int ear : both_ears) {
        set.set_response(row, ear,
                         delayed(fft, fft.forward(set.response(row, ear)), delays(row, ear)));
      }
    }
  });
}

}  // namespace hrtfup

#pragma once

#include <numbers>

#include <hrtfup/base/parallel.hpp>
#include <hrtfup/hrtf/hrtf.hpp>
#include <hrtfup/signal/itd.hpp>

namespace hrtfup {

/// The frequencies at which models see an HRTF, whatever its rate and length: bins 1 to 128 of a
/// 256-point FFT at 44.1 kHz.
namespace model_axis {

inline constexpr Index bins = 128;
inline constexpr double step_hz = 44100.0 / 256;

constexpr double frequency_hz(Index bin) { return static_cast<double>(bin + 1) * step_hz; }

/// The bins that say something about the listener. Above 20 kHz, and close to half the sample
/// rate, a response shows mostly the rig's filters.
constexpr Index trusted_bins(double rate_hz) {
  return static_cast<Index>(std::min(20'000.0, 0.46 * rate_hz) / step_hz);
}

}  // namespace model_axis

/// Sets a row to `power` in dB, at most 140 dB below its peak, so that a zero stays finite.
inline void set_db(MatrixF& magnitude_db, Index row, const Eigen::ArrayXd& power) {
  const Eigen::ArrayXd nepers = power.max(1e-14 * power.maxCoeff()).log();
  for (Index bin = 0; bin < nepers.size(); ++bin)
    magnitude_db(row, bin) = static_cast<float>(10 / std::numbers::ln10 * nepers[bin]);
}

/// Magnitudes at the set's own FFT bins, and sub-sample ITDs.
inline Hrtf analyse(const HrirSet& set) {
  const Index bins = set.taps() / 2 + 1;
  Hrtf hrtf{set.directions,
            {MatrixF(set.size(), bins), MatrixF(set.size(), bins)},
            Eigen::VectorXf(set.size())};
  parallel_chunks(set.size(), [&](Chunk chunk) {
    Fft fft(set.taps());
    ItdEstimator estimate_itd(set.taps(), set.rate_hz);
    for (Index row = chunk.begin; row < chunk.end; ++row) {
      for (const int ear : both_ears) {
        set_db(hrtf.magnitude_db[ear], row, fft.forward(set.response(row, ear)).abs2());
      }
      const Lag lag = estimate_itd(set.response(row, left_ear), set.response(row, right_ear));
      hrtf.itd_us[row] = static_cast<float>(1e6 * lag.samples / set.rate_hz);
    }
  });
  return hrtf;
}

/// Magnitudes on the models' axis, straight from the samples, so nothing is resampled. Bins past
/// half the sample rate repeat the value there.
inline std::array<MatrixF, 2> model_magnitudes_db(const HrirSet& set) {
  MatrixD transform(set.taps(), 2 * model_axis::bins);  // cosine and sine by turns
  for (Index bin = 0; bin < model_axis::bins; ++bin) {
    const double cycles_per_sample = std::min(model_axis::frequency_hz(bin) / set.rate_hz, 0.5);
    const auto turn = std::polar(1.0, 2 * std::numbers::pi * cycles_per_sample);
    std::complex<double> phase = 1;
    for (Index tap = 0; tap < set.taps(); ++tap, phase *= turn) {
      transform(tap, 2 * bin) = phase.real();
      transform(tap, 2 * bin + 1) = phase.imag();
    }
  }
  std::array<MatrixF, 2> magnitude_db;
  for (const int ear : both_ears) {
    const MatrixD parts = product(set.ears[ear], transform);
    magnitude_db[ear].resize(set.size(), model_axis::bins);
    Eigen::ArrayXd power(model_axis::bins);
    for (Index row = 0; row < set.size(); ++row) {
      for (Index bin = 0; bin < model_axis::bins; ++bin)
        power[bin] = std::pow(parts(row, 2 * bin), 2) + std::pow(parts(row, 2 * bin + 1), 2);
      set_db(magnitude_db[ear], row, power);
    }
  }
  return magnitude_db;
}

}  // namespace hrtfup

#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include <hrtfup/signal/fft.hpp>

namespace hrtfup {

/// The natural logarithm of an amplitude ratio of 1 dB.
inline constexpr double nepers_per_db = std::numbers::ln10 / 20;

/// The logarithm of the minimum-phase spectrum with these magnitudes, by folding the cepstrum. Its
/// real part is the input, in nepers; its imaginary part is the phase.
inline Spectrum minimum_phase_log(Fft& fft, const Eigen::ArrayXd& magnitude_db) {
  Signal cepstrum = fft.inverse((magnitude_db * nepers_per_db).cast<std::complex<double>>());
  const Index mirrored = (fft.length() - 1) / 2;
  cepstrum.segment(1, mirrored) *= 2;
  cepstrum.tail(mirrored) = 0;
  return fft.forward(cepstrum);
}

inline Spectrum minimum_phase(Fft& fft, const Eigen::ArrayXd& magnitude_db) {
  Spectrum spectrum = minimum_phase_log(fft, magnitude_db);
  constexpr Index lanes = ComplexLanes::size;
  Index bin = 0;
  for (; bin + lanes <= spectrum.size(); bin += lanes)
    xsimd::exp(ComplexLanes::load_unaligned(&spectrum[bin])).store_unaligned(&spectrum[bin]);
  for (; bin < spectrum.size(); ++bin) spectrum[bin] = std::exp(spectrum[bin]);
  return spectrum;
}

/// The response with this spectrum, delayed circularly by any number of samples, whole or not.
/// Every bin keeps its magnitude.
inline Signal delayed(Fft& fft, Spectrum spectrum, double delay_samples) {
  auto turn =
      std::polar(1.0, -2 * std::numbers::pi * delay_samples / static_cast<double>(fft.length()));
  Spectrum phases(spectrum.size());
  phases[0] = 1;
  for (Index known = 1; known < phases.size(); known *= 2, turn *= turn) {
    const Index count = std::min(known, phases.size() - known);
    phases.segment(known, count) = phases.head(count) * turn;
  }
  spectrum *= phases;
  if (fft.length() % 2 == 0) {  // the Nyquist bin of a real signal is real
    auto& nyquist = spectrum[fft.bins() - 1];
    nyquist = std::copysign(std::abs(nyquist), nyquist.real());
  }
  return fft.inverse(spectrum);
}

}  // namespace hrtfup

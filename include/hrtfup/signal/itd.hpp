#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include <hrtfup/signal/fft.hpp>

namespace hrtfup {

/// A tenth-order Butterworth low-pass by the bilinear transform. It runs as five sections, which
/// stay accurate at 192 kHz, where the direct form does not.
class ButterworthLowPass {
 public:
  ButterworthLowPass(double cutoff_hz, double rate_hz) {
    require(2 * cutoff_hz < rate_hz, "low-pass: ", cutoff_hz, " Hz is past half of ", rate_hz,
            " Hz");
    const double k = std::tan(std::numbers::pi * cutoff_hz / rate_hz);
    for (int i = 0; i < section_count; ++i) {
      const double damping = 2 * std::sin(std::numbers::pi * (2 * i + 1) / (4 * section_count));
      const double scale = 1 / (1 + damping * k + k * k);
      sections_[i] = {k * k * scale, 2 * (k * k - 1) * scale, (1 - damping * k + k * k) * scale};
    }
  }

  /// From rest, and cut to the input's length.
  Signal operator()(const Signal& signal) const { return (*this)(signal, signal).front(); }

  /// Two signals of one length, in the time of one.
  std::array<Signal, 2> operator()(const Signal& first, const Signal& second) const {
    require(first.size() == second.size(), "low-pass: the lengths differ");
    using Pair = Eigen::Array2d;
    const auto sections = sections_;  // a copy that no store can change stays in registers
    std::array<std::array<Pair, 2>, section_count> states;
    states.fill({Pair::Zero(), Pair::Zero()});
    std::array low{Signal(first.size()), Signal(first.size())};
    for (Index n = 0; n < first.size(); ++n) {
      Pair sample(first[n], second[n]);
#pragma GCC unroll 5
      for (int i = 0; i < section_count; ++i) {
        const Pair in = sections[i].gain * sample;
        sample = in + states[i][0];
        states[i][0] = 2 * in + states[i][1] - sections[i].a1 * sample;
        states[i][1] = in - sections[i].a2 * sample;
      }
      low[0][n] = sample[0];
      low[1][n] = sample[1];
    }
    return low;
  }

 private:
  static constexpr int section_count = 5;

  struct Section {
    double gain;
    double a1;
    double a2;
  };

  std::array<Section, section_count> sections_{};
};

/// How much later the right ear hears a sound than the left: positive for a source on the left.
struct Lag {
  Index whole_samples;  ///< What the LAP challenge scores.
  double samples;       ///< Refined by a parabola through the peak; within 0.5 of the above.
};

/// The LAP challenge's ITD estimator: the peak of the cross-correlation of the two ears' envelopes
/// below 3 kHz. It holds work space, so each thread needs its own.
class ItdEstimator {
 public:
  ItdEstimator(Index taps, double rate_hz, double cutoff_hz = 3000)
      : low_pass_(cutoff_hz, rate_hz),
        fft_(taps),
        padded_fft_(static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * taps)))) {}

  Lag operator()(const Signal& left, const Signal& right) {
    const auto low = low_pass_(left, right);
    Spectrum cross = padded_fft_.forward(envelope(low[1]));
    cross *= padded_fft_.forward(envelope(low[0])).conjugate();
    const Signal correlation = padded_fft_.inverse(cross);
    const Index length = correlation.size();
    const Index peak = position_of_max(elements(correlation));
    const double top = correlation[peak];
    const double before = correlation[(peak + length - 1) % length];
    const double after = correlation[(peak + 1) % length];
    const double curvature = before - 2 * top + after;
    const Index whole = peak > length / 2 ? peak - length : peak;
    return {whole,
            static_cast<double>(whole) + (curvature < 0 ? (before - after) / (2 * curvature) : 0)};
  }

 private:
  /// The modulus of the analytic signal, from an FFT without padding.
  Signal envelope(const Signal& low) {
    Spectrum quadrature = fft_.forward(low);
    quadrature *= std::complex<double>(0, -1);
    quadrature[0] = 0;
    if (fft_.length() % 2 == 0) quadrature[fft_.bins() - 1] = 0;
    return (low.square() + fft_.inverse(quadrature).square()).sqrt();
  }

  ButterworthLowPass low_pass_;
  Fft fft_;
  Fft padded_fft_;
};

}  // namespace hrtfup

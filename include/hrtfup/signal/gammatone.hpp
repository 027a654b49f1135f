#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include <hrtfup/base/error.hpp>
#include <hrtfup/base/matrix.hpp>

/// The ear's frequency analysis, after Glasberg and Moore's equivalent rectangular bandwidth (ERB).
namespace hrtfup {

inline double erb_number(double hz) { return 9.2645 * std::log1p(0.00437 * hz); }
inline double erb_number_to_hz(double number) { return std::expm1(number / 9.2645) / 0.00437; }
inline double erb_width_hz(double hz) { return 24.7 + hz / 9.265; }

/// Frequencies one ERB apart, with equal room left at both ends.
inline std::vector<double> erb_centres_hz(double low_hz, double high_hz) {
  const double span = erb_number(high_hz) - erb_number(low_hz);
  const double first = erb_number(low_hz) + (span - std::floor(span)) / 2;
  std::vector<double> centres;
  for (int step = 0; step <= span; ++step) centres.push_back(erb_number_to_hz(first + step));
  return centres;
}

/// A fourth-order all-pole gammatone filter, one ERB wide, with a gain of 1 at its centre.
class Gammatone {
 public:
  /// One sample of each of several signals, which are filtered side by side.
  using Lanes = Eigen::Array<double, 8, 1>;

  Gammatone(double centre_hz, double rate_hz)
      : radians_per_hz_(2 * std::numbers::pi / rate_hz),
        decay_(radians_per_hz_ * 16 / (5 * std::numbers::pi) * erb_width_hz(centre_hz)),
        pole_(std::polar(std::exp(-decay_), radians_per_hz_ * centre_hz)),
        gain_(std::pow(-std::expm1(-decay_), order)) {
    require(centre_hz > 0 && 2 * centre_hz <= rate_hz, "gammatone: ", centre_hz,
            " Hz is not between 0 and half of ", rate_hz, " Hz");
  }

  [[nodiscard]] double magnitude(double hz) const {
    return gain_ / std::pow(std::norm(1.0 - pole_ * std::polar(1.0, -radians_per_hz_ * hz)), 2);
  }

  /// The sum of the half-wave rectified output, until it has rung out.
  [[nodiscard]] Lanes rectified_sum(const std::vector<Lanes>& signals) const {
    constexpr double time_constants = 20;  // leaves 3 parts in a million
    const Index length = std::ssize(signals) + std::lround(time_constants / decay_);
    std::array<Lanes, order> real;
    std::array<Lanes, order> imaginary;
    real.fill(Lanes::Zero());
    imaginary.fill(Lanes::Zero());
    Lanes sum = Lanes::Zero();
    for (Index n = 0; n < length; ++n) {
      Lanes x = n < std::ssize(signals) ? signals[n] : Lanes::Zero();
      Lanes y = Lanes::Zero();
#pragma GCC unroll 4
      for (int stage = 0; stage < order; ++stage) {
        x += pole_.real() * real[stage] - pole_.imag() * imaginary[stage];
        y += pole_.real() * imaginary[stage] + pole_.imag() * real[stage];
        real[stage] = x;
        imaginary[stage] = y;
      }
      sum += x.max(0);
    }
    return 2 * gain_ * sum;
  }

 private:
  static constexpr int order = 4;

  double radians_per_hz_;
  double decay_;  ///< Nepers per sample.
  std::complex<double> pole_;
  double gain_;
};

}  // namespace hrtfup

#include <hrtfup/core/random.hpp>
#include <hrtfup/signal/itd.hpp>
#include <hrtfup/signal/phase.hpp>

#include "support/checks.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE("the FFT is the sum that defines it, at every kind of length") {
  Random random(1);
  for (const Index length :
       {4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 120, 127, 17, 30, 45, 224, 470}) {
    CAPTURE(length);
    const Signal signal = Signal::NullaryExpr(length, [&] { return random.normal(); });
    Fft fft(length);
    const Spectrum spectrum = fft.forward(signal);
    double largest = 0;
    for (Index bin = 0; bin < fft.bins(); ++bin) {
      std::complex<double> sum = 0;
      for (Index n = 0; n < length; ++n) {
        const double turns = static_cast<double>(bin * n % length) / static_cast<double>(length);
        sum += signal[n] * std::polar(1.0, -2 * std::numbers::pi * turns);
      }
      largest = std::max(largest, std::abs(spectrum[bin] - sum));
    }
    CHECK(largest < 1e-11);
    CHECK(largest_gap(fft.inverse(spectrum), signal) < 1e-12);
  }
}

TEST_CASE("minimum phase moves a zero inside the circle, at even, odd and prime lengths") {
  for (const Index length : {128, 125, 127}) {
    Fft fft(length);
    Signal late = Signal::Zero(length);
    late.head(2) << 0.5, 1;
    Signal early = Signal::Zero(length);
    early.head(2) << 1, 0.5;
    const Eigen::ArrayXd magnitude_db = 20 * fft.forward(late).abs().log10();
    CHECK(largest_gap(fft.inverse(minimum_phase(fft, magnitude_db)), early) < 1e-9);
  }
}

TEST_CASE("the low-pass has Butterworth's magnitude") {
  Fft fft(4800);
  Signal impulse = Signal::Zero(4800);
  impulse[0] = 1;
  const Spectrum spectrum = fft.forward(ButterworthLowPass(3000, 48000)(impulse));
  for (const Index bin : {0, 250, 300, 400}) {
    const double ratio = std::tan(std::numbers::pi * static_cast<double>(bin) / 4800) /
                         std::tan(std::numbers::pi / 16);
    CHECK(std::norm(spectrum[bin]) == doctest::Approx(1 / (1 + std::pow(ratio, 20))));
  }
}

TEST_CASE("the ITD estimator finds a fractional delay, and none between equal ears") {
  Fft fft(256);
  ItdEstimator estimate(256, 48000);
  const Spectrum flat = Spectrum::Ones(fft.bins());
  for (const double lag : {0.0, 7.3, -21.6}) {
    const Lag found = estimate(delayed(fft, flat, 40), delayed(fft, flat, 40 + lag));
    CHECK(found.whole_samples == std::lround(lag));
    CHECK(std::abs(found.samples - lag) < 0.1);
  }
}

}  // namespace
}  // namespace hrtfup::test

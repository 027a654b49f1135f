#pragma once

#include <optional>

#include <unsupported/Eigen/FFT>

#include <hrtfup/base/error.hpp>
#include <hrtfup/base/matrix.hpp>
#include <hrtfup/signal/chirp_transform.hpp>
#include <hrtfup/signal/simd_transform.hpp>

namespace hrtfup {

using Signal = Eigen::ArrayXd;
using Spectrum = Eigen::ArrayXcd;

/// The real FFT of one length, which may be any. It holds work space, so each thread needs its own.
class Fft {
 public:
  explicit Fft(Index length) : length_(length) {
    require(length > 1, "FFT: a length of ", length, " is too short");
    engine_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    if (SimdTransform::suits(length)) simd_.emplace(length);
    if (ChirpTransform::suits(length)) chirp_.emplace(length);
  }

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index bins() const { return length_ / 2 + 1; }

  /// A shorter signal is padded with zeros.
  Spectrum forward(const Signal& signal) {
    require(signal.size() <= length_, "FFT: ", signal.size(), " samples exceed ", length_);
    const Signal& whole = signal.size() == length_ ? signal : padded(signal);
    Spectrum spectrum(bins());
    if (simd_) {
      simd_->forward(whole.data(), spectrum.data());
    } else if (chirp_) {
      (*chirp_)([&](Index n) { return whole[n]; }, bins(),
                [&](Index bin, std::complex<double> value) { spectrum[bin] = value; });
    } else {
      engine_.fwd(spectrum.data(), whole.data(), length_);
    }
    return spectrum;
  }

  Signal inverse(const Spectrum& spectrum) {
    require(spectrum.size() == bins(), "FFT: ", spectrum.size(), " bins, not ", bins());
    Signal signal(length_);
    if (simd_) {
      simd_->inverse(spectrum.data(), signal.data());
    } else if (chirp_) {
      // The upper half mirrors the lower, so doubling that leaves the real part.
      const auto lower_half = [&](Index bin) {
        const double count = bin == 0 || 2 * bin == length_ ? 1 : 2;
        return bin < bins() ? std::conj(spectrum[bin]) * (count / static_cast<double>(length_)) : 0;
      };
      (*chirp_)(lower_half, length_,
                [&](Index n, std::complex<double> value) { signal[n] = value.real(); });
    } else {
      engine_.inv(signal.data(), spectrum.data(), length_);
    }
    return signal;
  }

 private:
  const Signal& padded(const Signal& signal) {
    padded_.setZero(length_);
    padded_.head(signal.size()) = signal;
    return padded_;
  }

  Index length_;
  Eigen::FFT<double> engine_;
  std::optional<SimdTransform> simd_;
  std::optional<ChirpTransform> chirp_;
  Signal padded_;
};

/// The frequency of each bin of a real FFT.
inline Eigen::ArrayXd bin_frequencies_hz(Index length, double rate_hz) {
  const Index last = length / 2;
  return Eigen::ArrayXd::LinSpaced(last + 1, 0, static_cast<double>(last)) * rate_hz /
         static_cast<double>(length);
}

}  // namespace hrtfup

#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>

#include <hrtfup/signal/simd_transform.hpp>

namespace hrtfup {

/// Bluestein's algorithm: the DFT of any length, as a convolution by FFTs of a power of two.
class ChirpTransform {
 public:
  /// Whether Eigen's FFT, which has fast passes only for the factors 2, 3 and 5, is the slower.
  static bool suits(Index length) {
    for (const Index factor : {2, 3, 5}) {
      while (length % factor == 0) length /= factor;
    }
    return length > 16;
  }

  explicit ChirpTransform(Index length)
      : chirp_(length),
        kernel_(padded(length)),
        work_(padded(length)),
        engine_(2 * padded(length)) {
    const Index size = kernel_.size();
    std::fill_n(kernel_.data(), size, 0);
    for (Index n = 0; n < length; ++n) {
      const auto half_turns = static_cast<double>(n * n % (2 * length));
      chirp_[n] = std::polar(1.0, -std::numbers::pi * half_turns / static_cast<double>(length));
      kernel_[n] = kernel_[(size - n) % size] = std::conj(chirp_[n]) / static_cast<double>(size);
    }
    engine_.forward_complex(kernel_.data());
  }

  /// Takes each element from `get(n)`, and gives the first `count` bins to `put(k, bin)`.
  template <class Get, class Put>
  void operator()(const Get& get, Index count, const Put& put) {
    const Index length = chirp_.size();
    for (Index n = 0; n < length; ++n) work_[n] = get(n) * chirp_[n];
    std::fill_n(&work_[length], work_.size() - length, 0);
    engine_.forward_complex(work_.data());
    // The inverse transform is the forward one between conjugates.
    for (Index k = 0; k < work_.size(); ++k) work_[k] = std::conj(work_[k] * kernel_[k]);
    engine_.forward_complex(work_.data());
    for (Index k = 0; k < count; ++k) put(k, std::conj(work_[k]) * chirp_[k]);
  }

 private:
  static Index padded(Index length) {
    const Index least = std::max(2 * length, SimdTransform::min_length / 2);
    return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(least)));
  }

  Eigen::ArrayXcd chirp_;
  Eigen::ArrayXcd kernel_;
  Eigen::ArrayXcd work_;
  SimdTransform engine_;
};

}  // namespace hrtfup

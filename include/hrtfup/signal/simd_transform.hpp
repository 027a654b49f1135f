#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <utility>

#include <hrtfup/base/matrix.hpp>
#include <hrtfup/base/simd_batch.hpp>

namespace hrtfup {

using ComplexLanes = SimdBatch<std::complex<double>>;

/// The real FFT of a power of two, which most responses' lengths are. It is several times as fast
/// as Eigen's, which takes one number at a time.
///
/// Pairs of samples become complex numbers, laid out as a table. Its columns are transformed side
/// by side; it is turned and transposed; and its columns are transformed again (Bailey's four
/// steps). So every pass works on whole vectors.
class SimdTransform {
 public:
  static constexpr Index min_length =
      std::max<Index>(8, 2 * ComplexLanes::size * ComplexLanes::size);

  static bool suits(Index length) {
    return std::has_single_bit(static_cast<std::size_t>(length)) && length >= min_length;
  }

  explicit SimdTransform(Index length)
      : size_(length / 2),
        columns_(Index{1} << (std::countr_zero(static_cast<std::size_t>(size_)) / 2)),
        rows_(size_ / columns_),
        roots_(length),
        turns_(size_),
        untangling_(size_),
        values_(size_),
        spare_(size_) {
    const Index quarter = length / 4;
    for (Index k = 0; k < length; ++k) {
      const double angle = -std::numbers::pi * static_cast<double>(k) / static_cast<double>(size_);
      roots_[k] = k < quarter ? std::polar(1.0, angle) : times_minus_i(roots_[k - quarter]);
    }
    for (Index k = 0; k < size_; ++k) untangling_.set(k, times_minus_i(roots_[k]));
    for (Index row = 0; row < rows_; ++row) {
      for (Index column = 0; column < columns_; ++column)
        turns_.set(row * columns_ + column, roots_[2 * row * column]);
    }
  }

  /// The complex FFT of half the length, in place.
  void forward_complex(std::complex<double>* values) {
    load(values);
    transform();
    store(values);
  }

  /// From all of the samples to the bins from DC to Nyquist.
  void forward(const double* signal, std::complex<double>* spectrum) {
    load(reinterpret_cast<const std::complex<double>*>(signal));
    transform();
    const std::complex first(values_.real[0], values_.imaginary[0]);
    untangle(first, 0.5);
    store(spectrum);
    spectrum[0] = first.real() + first.imag();
    spectrum[size_] = first.real() - first.imag();
  }

  /// It is the same work on the conjugates. DC and Nyquist are taken to be real.
  void inverse(const std::complex<double>* spectrum, double* signal) {
    for (Index k = 0; k < size_; k += lanes)
      values_.store(k, conjugate(ComplexLanes::load_unaligned(spectrum + k)));
    values_.imaginary[0] = 0;
    untangle(spectrum[size_].real(), 0.5 / static_cast<double>(size_));
    transform();
    auto* const pairs = reinterpret_cast<std::complex<double>*>(signal);
    for (Index k = 0; k < size_; k += lanes) conjugate(values_.load(k)).store_unaligned(pairs + k);
  }

 private:
  static constexpr Index lanes = ComplexLanes::size;
  using RealLanes = ComplexLanes::real_batch;

  struct Split {
    explicit Split(Index size) : real(size), imaginary(size) {}

    [[nodiscard]] ComplexLanes load(Index at) const {
      return {RealLanes::load_unaligned(&real[at]), RealLanes::load_unaligned(&imaginary[at])};
    }

    void store(Index at, const ComplexLanes& z) {
      z.real().store_unaligned(&real[at]);
      z.imag().store_unaligned(&imaginary[at]);
    }

    void set(Index at, std::complex<double> z) {
      real[at] = z.real();
      imaginary[at] = z.imag();
    }

    Eigen::ArrayXd real;
    Eigen::ArrayXd imaginary;
  };

  template <class Complex>
  static Complex times_minus_i(const Complex& z) {
    return {z.imag(), -z.real()};
  }

  static ComplexLanes conjugate(const ComplexLanes& z) { return {z.real(), -z.imag()}; }

  [[nodiscard]] ComplexLanes root(Index k) const {
    return {RealLanes(roots_[k].real()), RealLanes(roots_[k].imag())};
  }

  void load(const std::complex<double>* from) {
    for (Index k = 0; k < size_; k += lanes)
      values_.store(k, ComplexLanes::load_unaligned(from + k));
  }

  void store(std::complex<double>* to) const {
    for (Index k = 0; k < size_; k += lanes) values_.load(k).store_unaligned(to + k);
  }

  void transform() {
    transform_columns(rows_, columns_);
    for (Index k = 0; k < size_; k += lanes) spare_.store(k, values_.load(k) * turns_.load(k));
    transpose(spare_.real.data(), values_.real.data());
    transpose(spare_.imaginary.data(), values_.imaginary.data());
    transform_columns(columns_, rows_);
  }

  void transpose(const double* from, double* to) const {
    for (Index row = 0; row < rows_; row += lanes) {
      for (Index column = 0; column < columns_; ++column) {
#pragma GCC unroll 8
        for (Index i = 0; i < lanes; ++i)
          to[column * rows_ + row + i] = from[(row + i) * columns_ + column];
      }
    }
  }

  /// Stockham's passes of radix 4, and one of radix 2 if that is left.
  void transform_columns(Index length, Index width) {
    const Index quarter = size_ / 4;
    for (; length >= 4; length /= 4, width *= 4) {
      for (Index row = 0; row < length / 4; ++row) {
        const Index step = 2 * row * width;
        const ComplexLanes once = root(step);
        const ComplexLanes twice = root(2 * step);
        const ComplexLanes thrice = root(3 * step);
        for (Index column = 0; column < width; column += lanes) {
          const Index from = row * width + column;
          const Index to = 4 * row * width + column;
          const ComplexLanes a = values_.load(from);
          const ComplexLanes b = values_.load(from + quarter);
          const ComplexLanes c = values_.load(from + 2 * quarter);
          const ComplexLanes d = values_.load(from + 3 * quarter);
          const ComplexLanes turned = times_minus_i(b - d);
          spare_.store(to, (a + c) + (b + d));
          spare_.store(to + width, ((a - c) + turned) * once);
          spare_.store(to + 2 * width, ((a + c) - (b + d)) * twice);
          spare_.store(to + 3 * width, ((a - c) - turned) * thrice);
        }
      }
      std::swap(values_, spare_);
    }
    for (Index column = 0; length == 2 && column < width; column += lanes) {
      const ComplexLanes a = values_.load(column);
      const ComplexLanes b = values_.load(column + width);
      values_.store(column, a + b);
      values_.store(column + width, a - b);
    }
  }

  /// Between the spectrum of the pairs and that of the samples. `next` is the bin after the last.
  void untangle(std::complex<double> next, double gain) {
    spare_.set(0, next);
    std::reverse_copy(&values_.real[1], values_.real.data() + size_, &spare_.real[1]);
    std::reverse_copy(&values_.imaginary[1], values_.imaginary.data() + size_,
                      &spare_.imaginary[1]);
    const RealLanes scale(gain);
    for (Index k = 0; k < size_; k += lanes) {
      const ComplexLanes own = values_.load(k);
      const ComplexLanes mirrored = conjugate(spare_.load(k));
      const ComplexLanes sum = (own + mirrored) + (own - mirrored) * untangling_.load(k);
      values_.store(k, {sum.real() * scale, sum.imag() * scale});
    }
  }

  Index size_;  ///< In complex numbers.
  Index columns_;
  Index rows_;
  Eigen::ArrayXcd roots_;  ///< Of unity, for the real length.
  Split turns_;
  Split untangling_;
  Split values_;
  Split spare_;
};

}  // namespace hrtfup

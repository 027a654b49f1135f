#pragma once

#include <array>
#include <optional>

#include <hrtfup/core/gather.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/sphere/ring_factors.hpp>

namespace hrtfup {

/// The spherical-harmonic transform of tensors, or its inverse. On a grid of rings it works ring by
/// ring, which on SONICOM's takes an eighth of the multiplications.
template <class T, class B>
class HarmonicTransform {
 public:
  /// [..., directions, channels] → [..., harmonics, channels].
  static HarmonicTransform from(const Directions& directions, Index order) {
    return {harmonic_fit(directions, order).transpose(), directions, false};
  }

  /// [..., harmonics, channels] → [..., directions, channels].
  static HarmonicTransform to(const Directions& directions, Index order) {
    return {harmonics(directions, order), directions, true};
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    if (!rings_) return matmul(whole_, x);
    const Index channels = x.shape()[-1];
    const Index items = x.size() / (x.shape()[-2] * channels);
    auto y = gather(x, rings_->before);
    for (const Tensor<T, B>& factor : rings_->factors) {  // [blocks, rows, depth]
      const Index blocks = factor.shape()[-3];
      const Index depth = factor.shape()[-1];
      y = matmul(factor, y.reshaped({items, blocks, depth, y.size() / (items * blocks * depth)}));
    }
    return gather(y.reshaped(x.shape().with(-2, rings_->after.input_rows())), rings_->after);
  }

  [[nodiscard]] bool goes_by_rings() const { return rings_.has_value(); }

 private:
  struct Rings {
    RowMap<B> before;
    std::array<Tensor<T, B>, 2> factors;
    RowMap<B> after;
  };

  /// `matrix` is [directions, harmonics] either way.
  HarmonicTransform(const MatrixD& matrix, const Directions& directions, bool is_inverse) {
    const auto blocks_of = [&](const MatrixD& all, Index count) {
      const auto blocks =
          Tensor<T, B>::from({count, all.rows() / count, all.cols()}, elements(all));
      return is_inverse ? blocks : swap_axes(blocks, -1, -2);
    };
    const auto factors = RingFactors::of(matrix, directions);
    if (!factors) {
      whole_ = blocks_of(matrix, 1).as_rows();
      return;
    }
    const RowMap<B> to_groups(factors->columns, 1, matrix.cols());
    const RowMap<B> from_cells(factors->cells, 1, factors->waves.rows() * factors->rings);
    const auto profiles = blocks_of(factors->profiles, factors->groups);
    const auto waves = blocks_of(factors->waves, 1);
    rings_ = is_inverse ? Rings{to_groups, {profiles, waves}, from_cells}
                        : Rings{from_cells.transposed(), {waves, profiles}, to_groups.transposed()};
  }

  std::optional<Rings> rings_;
  Tensor<T, B> whole_;  ///< Empty with rings.
};

}  // namespace hrtfup

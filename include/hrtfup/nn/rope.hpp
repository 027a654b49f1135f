#pragma once

#include <array>
#include <cmath>
#include <vector>

#include <hrtfup/core/autodiff.hpp>

namespace hrtfup {

namespace fn {

/// Turns (x, y) by an angle, or back by it if `direction` is −1.
struct Turn {
  double direction;

  template <class V>
  HRTFUP_ELEMENT std::array<V, 2> operator()(V x, V y, V cosine, V sine) const {
    sine = constant<V>(direction) * sine;
    return {x * cosine - y * sine, x * sine + y * cosine};
  }
};

}  // namespace fn

namespace nn {

/// Rotary position embedding (HRTFformer, eq. 4): at position p, components 2i and 2i + 1 turn by
/// p · 10000^(−2i / size).
template <class T, class B>
class Rope {
 public:
  Rope(Index length, Index size) {
    require(size % 2 == 0, "RoPE: the head size ", size, " is odd");
    std::vector<T> cosines(length * size / 2);
    std::vector<T> sines(cosines.size());
    for (Index even = 0; even < size; even += 2) {
      const double rate = std::pow(10000.0, -static_cast<double>(even) / static_cast<double>(size));
      for (Index position = 0; position < length; ++position) {
        const double angle = static_cast<double>(position) * rate;
        cosines[(position * size + even) / 2] = static_cast<T>(std::cos(angle));
        sines[(position * size + even) / 2] = static_cast<T>(std::sin(angle));
      }
    }
    cosines_ = {{length, size / 2}, cosines};
    sines_ = {{length, size / 2}, sines};
  }

  /// [batch, length, heads, size] → [batch, heads, length, size], in one pass. The even components
  /// come out before the odd ones, an order that a product of two results does not see.
  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    const Shape& shape = x.shape();
    require(shape[-3] == cosines_.shape()[-2] && shape[-1] == 2 * cosines_.shape()[-1],
            "RoPE: shape ", shape, " does not suit angles of ", cosines_.shape());
    const Tensor<T, B> y(shape.with(-3, shape[-2]).with(-2, shape[-3]));
    turn(Combine::assign, 1, halves(y.view()), pairs(x.view()));
    return record(y, {x}, [rope = *this, to_x = GradientSink(x)](const Tensor<T, B>& gradient) {
      const auto target = to_x.whole();
      rope.turn(target.combine, -1, pairs(target.view), halves(gradient.view()));
    });
  }

 private:
  using Components = std::array<View<T>, 2>;

  static Components pairs(const View<T>& x) {
    return {x.swapped(1, 2).stepped(3, 0, 2), x.swapped(1, 2).stepped(3, 1, 2)};
  }

  static Components halves(const View<T>& y) {
    const Index half = y.extent[3] / 2;
    return {y.sliced(3, 0, half), y.sliced(3, half, half)};
  }

  void turn(Combine combine, double direction, const Components& to, const Components& from) const {
    launch<B>(combine, fn::Turn{direction}, to, from[0], from[1], cosines_.view(), sines_.view());
  }

  Tensor<T, B> cosines_;
  Tensor<T, B> sines_;
};

}  // namespace nn
}  // namespace hrtfup

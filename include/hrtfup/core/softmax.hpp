#pragma once

#include <array>

#include <hrtfup/core/elementwise.hpp>

namespace hrtfup {

namespace fn {

/// Its totals are the row's peak, and the sum of the exponentials below that peak.
struct Softmax {
  static constexpr std::array folds{Combine::max, Combine::add};
  double scale;

  template <std::size_t Fold, class V>
  [[nodiscard]] HRTFUP_ELEMENT V term(const std::array<V, 2>& totals, V x) const {
    return Fold == 0 ? x : exp(constant<V>(scale) * (x - totals[0]));
  }
  template <class V>
  HRTFUP_ELEMENT V operator()(const std::array<V, 2>& totals, V x) const {
    return term<1>(totals, x) * (constant<V>(1) / totals[1]);
  }
};

/// Its total is the gradient's mean under the softmax `y`.
struct SoftmaxGradient {
  static constexpr std::array folds{Combine::add};
  double scale;

  template <std::size_t Fold, class V>
  [[nodiscard]] HRTFUP_ELEMENT V term(const std::array<V, 1>& /*totals*/, V gradient, V y) const {
    return gradient * y;
  }
  template <class V>
  HRTFUP_ELEMENT V operator()(const std::array<V, 1>& totals, V gradient, V y) const {
    return constant<V>(scale) * y * (gradient - totals[0]);
  }
};

}  // namespace fn

/// softmax(scale · x) along the last axis, for a positive scale.
template <class T, class B>
Tensor<T, B> softmax(const Tensor<T, B>& x, double scale = 1) {
  const Tensor<T, B> y(x.shape());
  launch_rows<B>(Combine::assign, fn::Softmax{scale}, y.view(), x.view());
  return record(y, {x}, [=, to_x = GradientSink(x)](const Tensor<T, B>& gradient) {
    launch_rows<B>(Combine::assign, fn::SoftmaxGradient{scale}, gradient.view(), gradient.view(),
                   y.view());
    to_x.take(gradient);
  });
}

}  // namespace hrtfup

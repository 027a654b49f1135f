#pragma once

#include <limits>

#include <hrtfup/core/elementwise.hpp>

namespace hrtfup {

namespace fn {

/// 1 where x reaches the peak, else 0.
struct AtPeak {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x, V peak) const {
    return select(x < peak, constant<V>(0), constant<V>(1));
  }
};

struct MaximumGradient {
  template <class V>
  HRTFUP_ELEMENT V operator()(V gradient, V x, V peak, V ties) const {
    return gradient * AtPeak{}(x, peak) / ties;
  }
};

}  // namespace fn

/// The largest value along `axis`, which stays with extent 1. Ties share the gradient evenly.
template <class T, class B>
Tensor<T, B> max_along(int axis, const Tensor<T, B>& x) {
  const auto peak = Tensor<T, B>::full(x.shape().with(axis, 1), std::numeric_limits<T>::lowest());
  launch<B>(Combine::max, fn::Identity{}, peak.view(), x.view());
  return record(peak, {x}, [=](const Tensor<T, B>& gradient) {
    GradientSink(x).add(fn::MaximumGradient{}, gradient.view(), x.view(), peak.view(),
                        compute_sum(peak.shape(), fn::AtPeak{}, x, peak).view());
  });
}

}  // namespace hrtfup

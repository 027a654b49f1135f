#pragma once

#include <array>

#include <hrtfup/core/elementwise.hpp>
#include <hrtfup/nn/parameters.hpp>

/// Norms over each token's channels.
namespace hrtfup {

namespace fn {

/// Its total is the row's energy.
struct OverRms {
  static constexpr std::array folds{Combine::add};
  double share;  ///< 1 / channels.

  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT V factor(V energy) const {
    return InverseSqrt{1e-8}(constant<V>(share) * energy);
  }
  template <std::size_t Fold, class V>
  [[nodiscard]] HRTFUP_ELEMENT V term(const std::array<V, 1>& /*totals*/, V x) const {
    return x * x;
  }
  template <class V>
  HRTFUP_ELEMENT V operator()(const std::array<V, 1>& totals, V x) const {
    return x * factor(totals[0]);
  }
};

/// Its totals are the row's energy, and its product with the gradient.
struct OverRmsGradient {
  static constexpr std::array folds{Combine::add, Combine::add};
  OverRms forward;

  template <std::size_t Fold, class V>
  [[nodiscard]] HRTFUP_ELEMENT V term(const std::array<V, 2>& /*totals*/, V gradient, V x) const {
    return x * (Fold == 0 ? x : gradient);
  }
  template <class V>
  HRTFUP_ELEMENT V operator()(const std::array<V, 2>& totals, V gradient, V x) const {
    const V factor = forward.factor(totals[0]);
    return factor * (gradient - x * (factor * factor * constant<V>(forward.share) * totals[1]));
  }
};

}  // namespace fn

namespace nn {

/// Divides each token by its RMS over channels (HRTFformer, eq. 7). Unlike layer norm, it
/// subtracts no mean and learns nothing.
template <class T, class B>
Tensor<T, B> scale_tokens(const Tensor<T, B>& x) {
  const fn::OverRms over_rms{1 / static_cast<double>(x.shape()[-1])};
  const Tensor<T, B> y(x.shape());
  launch_rows<B>(Combine::assign, over_rms, y.view(), x.view());
  return record(y, {x}, [=](const Tensor<T, B>& gradient) {
    const auto target = GradientSink(x).whole();
    launch_rows<B>(target.combine, fn::OverRmsGradient{over_rms}, target.view, gradient.view(),
                   x.view());
  });
}

template <class T, class B>
class LayerNorm {
 public:
  LayerNorm(const Scope<T, B>& scope, Index channels)
      : gain_(scope.parameter("gain", {channels}, {1})),
        bias_(scope.parameter("bias", {channels}, {0})) {}

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    return scale_tokens(x - mean_along(-1, x)) * gain_ + bias_;
  }

 private:
  Tensor<T, B> gain_;
  Tensor<T, B> bias_;
};

}  // namespace nn
}  // namespace hrtfup

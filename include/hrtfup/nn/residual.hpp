#pragma once

#include <algorithm>
#include <optional>

#include <hrtfup/core/exponentials.hpp>
#include <hrtfup/core/maximum.hpp>
#include <hrtfup/nn/batch_norm.hpp>
#include <hrtfup/nn/layers.hpp>

namespace hrtfup::nn {

/// A window of three that keeps the length, or divides it by `stride` and rounds up.
constexpr Window three_wide(Index stride = 1) {
  return {.kernel = 3, .stride = stride, .padding = 1};
}

/// A convolution, then batch norm, which makes a bias needless, then a PReLU of this `slope`.
template <class T, class B>
class NormalisedConv {
 public:
  NormalisedConv(const Scope<T, B>& scope, Index in, Index out, Window window,
                 const Tensor<T, B>& slope = fixed_slope<T, B>(1))
      : conv_(scope / "conv", in, out, window, Bias::no), norm_(scope / "norm", out, slope) {}

  /// `x` is one map or several.
  template <class Maps>
  Tensor<T, B> operator()(const Maps& x, Mode mode) const {
    return norm_(conv_(x), mode);
  }

 private:
  Conv1d<T, B> conv_;
  BatchNorm<T, B> norm_;
};

/// Weighs each channel by a gate that sees every channel's mean plus maximum over the tokens.
template <class T, class B>
class ChannelAttention {
 public:
  ChannelAttention(const Scope<T, B>& scope, Index channels)
      : squeeze_(scope / "squeeze", channels, bottleneck(channels), Bias::no),
        excite_(scope / "excite", bottleneck(channels), channels, Bias::no) {}

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    const auto pooled = mean_along(-2, x) + max_along(-2, x);
    return x * elementwise(fn::Sigmoid{}, excite_(relu(squeeze_(pooled))));
  }

 private:
  static Index bottleneck(Index channels) { return std::max<Index>(4, channels / 16); }

  Linear<T, B> squeeze_;
  Linear<T, B> excite_;
};

/// Two convolutions and channel attention, added to the input. Where the shape changes, the input
/// is projected to match.
template <class T, class B>
class ResidualBlock {
 public:
  ResidualBlock(const Scope<T, B>& scope, Index in, Index out, Index stride)
      : prelu_(scope),
        first_(scope / "first", in, out, three_wide(stride), prelu_.slope()),
        second_(scope / "second", out, out, three_wide()),
        attention_(scope / "attention", out) {
    if (in != out || stride != 1) shortcut_.emplace(scope / "shortcut", in, out, Window{1, stride});
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x, Mode mode) const {
    const auto change = attention_(second_(first_(x, mode), mode));
    return prelu_(change + (shortcut_ ? (*shortcut_)(x, mode) : x));
  }

 private:
  Prelu<T, B> prelu_;
  NormalisedConv<T, B> first_;
  NormalisedConv<T, B> second_;
  ChannelAttention<T, B> attention_;
  std::optional<NormalisedConv<T, B>> shortcut_;
};

}  // namespace hrtfup::nn

#pragma once

#include <cstdint>
#include <vector>

#include <hrtfup/core/convolution.hpp>
#include <hrtfup/core/elementwise.hpp>
#include <hrtfup/nn/parameters.hpp>

/// The plain layers. Channels are always the last axis: [batch, length, channels].
namespace hrtfup::nn {

enum class Bias : std::uint8_t { no, yes };

/// A layer whose weights start at zero adds nothing to a residual path until it has learnt to.
enum class Start : std::uint8_t { random, zero };

/// Also the linear layer, whose window is the default.
template <class T, class B>
class Conv1d {
 public:
  Conv1d(const Scope<T, B>& scope, Index in, Index out, Window window = {}, Bias bias = Bias::yes,
         Start start = Start::random)
      : window_(window),
        weight_(scope.weight({window.kernel, in, out},
                             start == Start::zero ? Init{} : Init::kaiming(window.kernel * in))) {
    if (bias == Bias::yes) bias_ = scope.parameter("bias", {out}, {});
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    return convolve(x, weight_, window_, bias_);
  }

  /// On several maps, side by side along their channels.
  Tensor<T, B> operator()(const std::vector<Tensor<T, B>>& maps) const {
    return convolve(maps, weight_, window_, bias_);
  }

 private:
  Window window_;
  Tensor<T, B> weight_;
  Tensor<T, B> bias_;
};

template <class T, class B>
class Linear : public Conv1d<T, B> {
 public:
  Linear(const Scope<T, B>& scope, Index in, Index out, Bias bias = Bias::yes,
         Start start = Start::random)
      : Conv1d<T, B>(scope, in, out, {}, bias, start) {}
};

template <class T, class B>
class ConvTranspose1d {
 public:
  ConvTranspose1d(const Scope<T, B>& scope, Index in, Index out, Window window,
                  Bias bias = Bias::yes)
      : window_(window),
        weight_(scope.weight({window.kernel, in, out}, Init::kaiming(window.kernel * in))) {
    if (bias == Bias::yes) bias_ = scope.parameter("bias", {out}, {});
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    return convolve_transposed(x, weight_, window_, bias_);
  }

 private:
  Window window_;
  Tensor<T, B> weight_;
  Tensor<T, B> bias_;
};

/// One learned slope for all channels.
template <class T, class B>
class Prelu {
 public:
  explicit Prelu(const Scope<T, B>& scope) : slope_(scope.parameter("slope", {1}, {0.25})) {}

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    return elementwise(fn::Prelu{}, x, slope_);
  }

  [[nodiscard]] const Tensor<T, B>& slope() const { return slope_; }

 private:
  Tensor<T, B> slope_;
};

}  // namespace hrtfup::nn

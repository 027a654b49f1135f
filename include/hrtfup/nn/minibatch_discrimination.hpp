#pragma once

#include <cmath>

#include <hrtfup/core/exponentials.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/nn/layers.hpp>

namespace hrtfup::nn {

/// Appends to each sample how close the batch's other samples are to it, so that a discriminator
/// can see a generator that makes them all alike (Salimans et al., 2016). Each of `kernels`
/// projections to `size` values gives one feature: the sum over the others of exp(−L1 distance).
template <class T, class B>
class MinibatchDiscrimination {
 public:
  /// Distances between standardised inputs start near 1, where the exponential has a slope.
  MinibatchDiscrimination(const Scope<T, B>& scope, Index in, Index kernels, Index size)
      : weight_(scope.parameter("weight", {in, kernels, size},
                                {0, 1 / std::sqrt(static_cast<double>(in * size * size))})) {}

  /// [batch, in] → [batch, in + kernels].
  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    const Index batch = x.shape()[-2];
    const Index kernels = weight_.shape()[-2];
    const Index size = weight_.shape()[-1];
    const auto points = matmul(x, weight_.reshaped({weight_.shape()[-3], kernels * size}));
    const auto gaps =
        points.reshaped({batch, 1, kernels, size}) - points.reshaped({1, batch, kernels, size});
    const auto closeness =
        mean_along(-3, mean_along(-1, gaps, fn::Abs{}), fn::Decay{static_cast<double>(size)});
    // From the mean over all samples to the sum over the others: a sample's own term is 1.
    const auto others = elementwise(fn::Affine{static_cast<double>(batch), -1}, closeness);
    return concatenate<T, B>({x, others.reshaped({batch, kernels})}, -1);
  }

 private:
  Tensor<T, B> weight_;
};

}  // namespace hrtfup::nn

#pragma once

#include <hrtfup/core/exponentials.hpp>
#include <hrtfup/models/losses.hpp>

/// The losses of the U-Net and AE-GAN. Coefficients are [batch, tokens, channels].
namespace hrtfup::cascade {

/// 1 − the cosine of the angle between `a` and `b` along `axis`, which stays with extent 1.
template <class T, class B>
Tensor<T, B> cosine_distance(int axis, const Tensor<T, B>& a, const Tensor<T, B>& b) {
  const auto powers = mean_along(axis, a, fn::Square{}) * mean_along(axis, b, fn::Square{});
  return elementwise(fn::Affine{-1 / static_cast<double>(a.shape()[axis]), 1},
                     dot_along(axis, a, b) * elementwise(fn::InverseSqrt{1e-8}, powers));
}

/// The paper's eqs. 5 and 6: L1, plus the cosine loss over all of a listener's coefficients.
template <class T, class B>
Tensor<T, B> denoising_loss(const Tensor<T, B>& denoised, const Tensor<T, B>& clean) {
  const Shape flat{clean.shape()[-3], clean.shape()[-2] * clean.shape()[-1]};
  return mean(denoised - clean, fn::Abs{}) +
         mean(cosine_distance(-1, denoised.reshaped(flat), clean.reshaped(flat)));
}

/// AE-GAN's cosine loss: over the coefficients of each channel, then the RMS over channels.
template <class T, class B>
Tensor<T, B> channel_cosine_loss(const Tensor<T, B>& generated, const Tensor<T, B>& measured) {
  return mean_rms(cosine_distance(-2, generated, measured));
}

/// The cross-entropy of a discriminator's logits against the label "measured".
template <class T, class B>
Tensor<T, B> loss_if_measured(const Tensor<T, B>& logits) {
  return mean(-1.0 * logits, fn::Softplus{});
}

/// The same against the label "generated".
template <class T, class B>
Tensor<T, B> loss_if_generated(const Tensor<T, B>& logits) {
  return mean(logits, fn::Softplus{});
}

}  // namespace hrtfup::cascade

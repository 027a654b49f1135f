#pragma once

#include <span>
#include <vector>

#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/nn/residual.hpp>

namespace hrtfup::cascade {

/// Convolution, batch norm and ReLU, twice. The first may stride.
template <class T, class B>
class DoubleConv {
 public:
  DoubleConv(const Scope<T, B>& scope, Index in, Index out, Index stride)
      : first_(scope / "first", in, out, nn::three_wide(stride), nn::fixed_slope<T, B>(0)),
        second_(scope / "second", out, out, nn::three_wide(), nn::fixed_slope<T, B>(0)) {}

  Tensor<T, B> operator()(const std::vector<Tensor<T, B>>& maps, Mode mode) const {
    return second_(first_(maps, mode), mode);
  }

 private:
  nn::NormalisedConv<T, B> first_;
  nn::NormalisedConv<T, B> second_;
};

/// The Denoisy U-Net: [batch, tokens, channels] to the same, for any number of tokens. Each width
/// after the first works at half the length of the one before.
template <class T, class B>
class Denoiser {
 public:
  Denoiser(const Scope<T, B>& scope, Index channel_count, std::span<const Index> widths,
           nn::Start start)
      : head_(scope / "head", widths.front(), channel_count, nn::Bias::yes, start) {
    downs_.emplace_back(scope / "down" / 0, channel_count, widths.front(), 1);
    for (std::size_t level = 0; level + 1 < widths.size(); ++level) {
      const Index width = widths[level];
      downs_.emplace_back(scope / "down" / (level + 1), width, widths[level + 1], 2);
      ups_.emplace_back(scope / "up" / level, widths[level + 1], width, Window{2, 2});
      merges_.emplace_back(scope / "merge" / level, 2 * width, width, 1);
    }
  }

  Tensor<T, B> operator()(Tensor<T, B> x, Mode mode) const {
    std::vector<Tensor<T, B>> levels;
    for (const auto& down : downs_) x = levels.emplace_back(down({x}, mode));
    for (Index level = std::ssize(ups_) - 1; level >= 0; --level) {
      const Tensor<T, B>& across = levels[level];
      const auto below = slice(ups_[level](x), -2, 0, across.shape()[-2]);  // an odd length grew
      x = merges_[level]({across, below}, mode);
    }
    return head_(x);
  }

 private:
  std::vector<DoubleConv<T, B>> downs_;
  std::vector<nn::ConvTranspose1d<T, B>> ups_;
  std::vector<DoubleConv<T, B>> merges_;
  nn::Linear<T, B> head_;
};

}  // namespace hrtfup::cascade

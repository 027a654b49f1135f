#pragma once

#include <vector>

#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/models/upsampler/refiner_input.hpp>
#include <hrtfup/nn/layers.hpp>

namespace hrtfup::upsampler {

/// Dilated convolutions along frequency, shared by all directions and both ears. It corrects what
/// a Gaussian prior cannot know, such as how one notch follows from another, and says how far off
/// the result still is.
template <class T, class B>
class Refiner {
 public:
  static constexpr Index width = 64;

  explicit Refiner(const Scope<T, B>& scope)
      : embed_(scope / "embed", features, width, nn::Bias::no),
        position_(scope.parameter("position", {patches, width}, {0, 0.3})),
        head_(scope / "head", width, 2 * patch, nn::Bias::yes, nn::Start::zero) {
    for (const Index dilation : {1, 2, 4, 8, 1}) {
      const Scope<T, B> block = scope / "block" / blocks_.size();
      blocks_.push_back(
          {{block / "conv", width, width, {.kernel = 3, .padding = dilation, .dilation = dilation}},
           {block / "mix", width, width, nn::Bias::no, nn::Start::zero}});
    }
  }

  /// Both are [rows, bins], and relative to the posterior's spread.
  struct Output {
    Tensor<T, B> correction;
    Tensor<T, B> log_error;  ///< Of the standard deviation.
  };

  /// `input` is [rows, patches, features].
  Output operator()(const Tensor<T, B>& input) const {
    auto x = embed_(input) + position_;
    for (const Block& block : blocks_) x = x + block.mix(relu(block.conv(x)));
    const auto y = head_(x);
    const Shape shape{input.shape()[-3], bins};
    return {slice(y, -1, 0, patch).reshaped(shape), slice(y, -1, patch, patch).reshaped(shape)};
  }

 private:
  struct Block {
    nn::Conv1d<T, B> conv;
    nn::Linear<T, B> mix;
  };

  nn::Linear<T, B> embed_;
  Tensor<T, B> position_;
  nn::Linear<T, B> head_;
  std::vector<Block> blocks_;
};

}  // namespace hrtfup::upsampler

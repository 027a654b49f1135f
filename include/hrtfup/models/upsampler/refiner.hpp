#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/models/upsampler/refiner_input.hpp>
#include <hrtfup/nn/layers.hpp>

namespace hrtfup::upsampler {

inline constexpr Index refiner_width = 64;

/// Dilated convolutions along frequency, shared by all directions and both ears. It corrects what
/// a Gaussian prior cannot know, such as how one notch follows from another, and says how far off
/// the result still is.
template <class T, class B>
class Refiner {
 public:
  static constexpr Index width = refiner_width;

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

/// The first files' refiner saw fewer features. This gives the later ones a weight of zero, which
/// leaves its results as they were.
inline Safetensors with_all_features(Safetensors arrays, const std::string& prefix) {
  constexpr Index first_bin_features = 12;
  constexpr Index first_context_features = 9;
  constexpr Index first_features = patch * first_bin_features + first_context_features;
  const std::string name = prefix + "embed.weight";
  const Shape shape = arrays.shape(name);
  if (shape != Shape{1, first_features, refiner_width}) return arrays;
  const auto weights = arrays.get<float>(name, shape);
  std::vector<float> widened(features * refiner_width);
  for (Index part = 0; part <= patch; ++part) {  // each bin's, then the context
    std::copy_n(&weights[part * first_bin_features * refiner_width],
                (part < patch ? first_bin_features : first_context_features) * refiner_width,
                &widened[part * bin_features * refiner_width]);
  }
  arrays.put(name, {1, features, refiner_width}, std::move(widened));
  return arrays;
}

}  // namespace hrtfup::upsampler

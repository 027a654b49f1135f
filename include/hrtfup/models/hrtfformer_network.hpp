#pragma once

#include <optional>
#include <vector>

#include <hrtfup/hrtf/analysis.hpp>
#include <hrtfup/models/hrtfformer_sizes.hpp>
#include <hrtfup/nn/attention.hpp>
#include <hrtfup/nn/projection.hpp>
#include <hrtfup/nn/token_norms.hpp>
#include <hrtfup/sphere/harmonics.hpp>

/// The network of "HRTFformer: A Spatially-Aware Transformer for Personalized HRTF Upsampling in
/// Immersive Audio Rendering", fig. 2. A token is one spherical-harmonic coefficient, and its
/// channels are the bins of both ears.
namespace hrtfup::hrtfformer {

inline constexpr Index channels = 2 * model_axis::bins;

/// Token scaling, unless an ablation replaces it.
template <class T, class B>
class TokenNorm {
 public:
  TokenNorm(const Scope<T, B>& scope, Index width, Ablation ablation) {
    if (ablation == Ablation::layer_norm) layer_.emplace(scope, width);
    if (ablation == Ablation::batch_norm) batch_.emplace(scope, width);
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x, Mode mode) const {
    if (layer_) return (*layer_)(x);
    return batch_ ? (*batch_)(x, mode) : nn::scale_tokens(x);
  }

 private:
  std::optional<nn::LayerNorm<T, B>> layer_;
  std::optional<nn::BatchNorm<T, B>> batch_;
};

template <class T, class B>
class AttentionBlock {
 public:
  AttentionBlock(const Scope<T, B>& scope, const HrtfformerSizes& sizes, Index tokens, Index width)
      : attention_(
            scope, width, tokens, {sizes.heads, sizes.groups, sizes.head_size},
            sizes.ablation == Ablation::position_bias ? nn::Position::bias : nn::Position::rotary),
        norm_(scope / "norm", width, sizes.ablation) {}

  Tensor<T, B> operator()(const Tensor<T, B>& x, Mode mode) const {
    return norm_(x + attention_(x), mode);
  }

 private:
  nn::Attention<T, B> attention_;
  TokenNorm<T, B> norm_;
};

/// A transformer block, then a convolution that changes the width and may halve the length. The
/// ResNet ablation has no attention, and a kernel of 3 in the feed-forward layers.
template <class T, class B>
class EncoderStage {
 public:
  EncoderStage(const Scope<T, B>& scope, const HrtfformerSizes& sizes, Index tokens, Index in,
               Index out, Window window)
      : widen_(scope / "widen", in, sizes.feed_forward_ratio * in, feed_forward_window(sizes)),
        narrow_(scope / "narrow", sizes.feed_forward_ratio * in, in, feed_forward_window(sizes)),
        token_norm_(scope / "token_norm", in, sizes.ablation),
        conv_(scope / "conv", in, out, window),
        norm_(scope / "norm", out) {
    if (sizes.ablation != Ablation::resnet_encoder)
      attend_.emplace(scope / "attention", sizes, tokens, in);
  }

  Tensor<T, B> operator()(Tensor<T, B> x, Mode mode) const {
    if (attend_) x = (*attend_)(x, mode);
    x = token_norm_(x + narrow_(relu(widen_(x))), mode);
    return norm_(gelu(conv_(x)), mode);
  }

 private:
  static Window feed_forward_window(const HrtfformerSizes& sizes) {
    return sizes.ablation == Ablation::resnet_encoder ? Window{.kernel = 3, .padding = 1}
                                                      : Window{};
  }

  std::optional<AttentionBlock<T, B>> attend_;
  nn::Conv1d<T, B> widen_;
  nn::Conv1d<T, B> narrow_;
  TokenNorm<T, B> token_norm_;
  nn::Conv1d<T, B> conv_;
  nn::BatchNorm<T, B> norm_;
};

/// Attention, then a projection unit in place of the feed-forward layer. It doubles the length.
template <class T, class B>
class DecoderBlock {
 public:
  DecoderBlock(const Scope<T, B>& scope, const HrtfformerSizes& sizes, Index tokens)
      : projection_(scope / "projection", sizes.decoder_width, sizes.projection_stages) {
    if (sizes.ablation != Ablation::no_decoder_attention) {
      attend_.emplace(scope / "attention", sizes, tokens, sizes.decoder_width);
    }
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x, Mode mode) const {
    return projection_(attend_ ? (*attend_)(x, mode) : x, mode);
  }

 private:
  std::optional<AttentionBlock<T, B>> attend_;
  nn::ProjectionUnit<T, B> projection_;
};

/// [batch, input coefficients, 256] → [batch, 484, 256].
template <class T, class B>
class Network {
 public:
  Network(const Scope<T, B>& scope, const HrtfformerSizes& sizes)
      : hidden_(scope / "hidden", sizes.encoder_widths.back(), sizes.latent_hidden, {},
                nn::Bias::yes),
        latent_(scope / "latent", sizes.latent_hidden, sizes.latent),
        seed_(scope / "seed", sizes.latent, HrtfformerSizes::seed_tokens * sizes.decoder_width, {},
              nn::Bias::yes),
        head_(scope / "head", sizes.decoder_width, channels, {.kernel = 3, .padding = 1},
              nn::Bias::yes, sizes.skip ? nn::Start::zero : nn::Start::random) {
    Index tokens = harmonic_count(sizes.input_order);
    Index width = channels;
    for (Index stage = 0; stage < std::ssize(sizes.encoder_widths); ++stage) {
      const Window window{
          .kernel = 3, .stride = stage < sizes.strided_stages() ? 2 : 1, .padding = 1};
      encoder_.emplace_back(scope / "encoder" / stage, sizes, tokens, width,
                            sizes.encoder_widths[stage], window);
      tokens = window.positions(tokens);
      width = sizes.encoder_widths[stage];
    }
    for (Index block = 0; block < HrtfformerSizes::decoder_blocks; ++block) {
      decoder_.emplace_back(scope / "decoder" / block, sizes,
                            HrtfformerSizes::seed_tokens << block);
    }
  }

  Tensor<T, B> operator()(Tensor<T, B> x, Mode mode) const {
    for (const auto& stage : encoder_) x = stage(x, mode);
    x = seed_(latent_(hidden_(mean_along(-2, x), mode)), mode);
    constexpr Index tokens = HrtfformerSizes::seed_tokens;
    x = x.reshaped({x.shape()[-3], tokens, x.shape()[-1] / tokens});
    for (const auto& block : decoder_) x = block(x, mode);
    return head_(slice(x, -2, 0, harmonic_count(HrtfformerSizes::output_order)));
  }

 private:
  std::vector<EncoderStage<T, B>> encoder_;
  nn::ConvBlock<nn::Conv1d, T, B> hidden_;
  nn::Linear<T, B> latent_;
  nn::ConvBlock<nn::Conv1d, T, B> seed_;
  std::vector<DecoderBlock<T, B>> decoder_;
  nn::Conv1d<T, B> head_;
};

}  // namespace hrtfup::hrtfformer

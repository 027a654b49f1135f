#pragma once

#include <vector>

#include <hrtfup/models/cascade_sizes.hpp>
#include <hrtfup/nn/minibatch_discrimination.hpp>
#include <hrtfup/nn/projection.hpp>
#include <hrtfup/nn/residual.hpp>
#include <hrtfup/sphere/harmonics.hpp>

namespace hrtfup::cascade {

/// [batch, tokens, channels] → [batch, tokens · channels].
template <class T, class B>
Tensor<T, B> flattened(const Tensor<T, B>& x) {
  return x.reshaped({x.shape()[-3], x.shape()[-2] * x.shape()[-1]});
}

/// Residual blocks with channel attention: [batch, tokens, channels] → [batch, latent].
template <class T, class B>
class Encoder {
 public:
  Encoder(const Scope<T, B>& scope, Index tokens, Index channel_count, const GeneratorSizes& sizes)
      : stem_(scope / "stem", channel_count, sizes.stem_width, nn::three_wide()),
        hidden_(scope / "hidden", tokens_left(tokens, sizes) * sizes.encoder_width,
                sizes.latent_hidden, {}),
        latent_(scope / "latent", sizes.latent_hidden, sizes.latent) {
    Index width = sizes.stem_width;
    const auto add_pair = [&](Index out, Index stride) {
      blocks_.emplace_back(scope / "block" / blocks_.size(), width, out, stride);
      blocks_.emplace_back(scope / "block" / blocks_.size(), out, out, 1);
      width = out;
    };
    add_pair(sizes.stem_width, 1);
    for (const Index stride : sizes.strides) add_pair(sizes.encoder_width, stride);
  }

  Tensor<T, B> operator()(Tensor<T, B> x, Mode mode) const {
    x = stem_(x, mode);
    for (const auto& block : blocks_) x = block(x, mode);
    return latent_(hidden_(flattened(x), mode));
  }

 private:
  static Index tokens_left(Index tokens, const GeneratorSizes& sizes) {
    for (const Index stride : sizes.strides) tokens = nn::three_wide(stride).positions(tokens);
    return tokens;
  }

  nn::ConvBlock<nn::Conv1d, T, B> stem_;
  std::vector<nn::ResidualBlock<T, B>> blocks_;
  nn::ConvBlock<nn::Conv1d, T, B> hidden_;
  nn::Linear<T, B> latent_;
};

/// AE-GAN's autoencoder: [batch, tokens, channels] → [batch, 484, channels]. Its decoder is
/// HRTFformer's without the attention.
template <class T, class B>
class Generator {
 public:
  Generator(const Scope<T, B>& scope, Index tokens, Index channel_count,
            const GeneratorSizes& sizes, nn::Start start)
      : encoder_(scope / "encoder", tokens, channel_count, sizes),
        seed_(scope / "seed", sizes.latent, seed_tokens * sizes.seed_width, {},
              nn::fixed_slope<T, B>(0)),
        narrow_(scope / "narrow", sizes.seed_width, sizes.decoder_width, nn::three_wide()),
        prelu_(scope),
        head_(scope / "head", sizes.decoder_width, channel_count, nn::three_wide(), nn::Bias::yes,
              start) {
    for (Index unit = 0; unit < HrtfformerSizes::decoder_blocks; ++unit) {
      decoder_.emplace_back(scope / "decoder" / unit, sizes.decoder_width, sizes.projection_stages);
    }
  }

  Tensor<T, B> operator()(Tensor<T, B> x, Mode mode) const {
    x = seed_(encoder_(x, mode), mode);
    x = prelu_(narrow_(x.reshaped({x.shape()[-2], seed_tokens, x.shape()[-1] / seed_tokens})));
    for (const auto& unit : decoder_) x = unit(x, mode);
    return head_(slice(x, -2, 0, harmonic_count(output_order)));
  }

 private:
  static constexpr Index seed_tokens = HrtfformerSizes::seed_tokens;

  Encoder<T, B> encoder_;
  nn::NormalisedConv<T, B> seed_;
  nn::Conv1d<T, B> narrow_;
  nn::Prelu<T, B> prelu_;
  std::vector<nn::ProjectionUnit<T, B>> decoder_;
  nn::Conv1d<T, B> head_;
};

/// [batch, tokens, channels] → [batch, 1]: the logit that the coefficients were measured.
template <class T, class B>
class Discriminator {
 public:
  Discriminator(const Scope<T, B>& scope, Index tokens, Index channel_count,
                const DiscriminatorSizes& sizes)
      : first_(scope / "first", channel_count, sizes.layers.front().width,
               nn::three_wide(sizes.layers.front().stride), nn::Bias::no),
        features_(scope / "features", tokens_left(tokens, sizes) * sizes.layers.back().width,
                  sizes.hidden),
        minibatch_(scope / "minibatch", sizes.hidden, sizes.kernels, sizes.kernel_size),
        hidden_(scope / "hidden", sizes.hidden + sizes.kernels, sizes.hidden),
        logit_(scope / "logit", sizes.hidden, 1) {
    for (std::size_t layer = 1; layer < sizes.layers.size(); ++layer) {
      layers_.emplace_back(scope / "layer" / layer, sizes.layers[layer - 1].width,
                           sizes.layers[layer].width, nn::three_wide(sizes.layers[layer].stride),
                           leak_);
    }
  }

  Tensor<T, B> operator()(Tensor<T, B> x, Mode mode) const {
    x = leaky_relu(first_(x));
    for (const auto& layer : layers_) x = layer(x, mode);
    return logit_(leaky_relu(hidden_(minibatch_(features_(flattened(x))))));
  }

 private:
  static Index tokens_left(Index tokens, const DiscriminatorSizes& sizes) {
    for (const auto& layer : sizes.layers) tokens = nn::three_wide(layer.stride).positions(tokens);
    return tokens;
  }

  [[nodiscard]] Tensor<T, B> leaky_relu(const Tensor<T, B>& x) const {
    return elementwise(fn::Prelu{}, x, leak_);
  }

  Tensor<T, B> leak_ = nn::fixed_slope<T, B>(0.2);
  nn::Conv1d<T, B> first_;
  std::vector<nn::NormalisedConv<T, B>> layers_;
  nn::Linear<T, B> features_;
  nn::MinibatchDiscrimination<T, B> minibatch_;
  /// Without batch norm, which would take out whatever sets a whole batch apart from another.
  nn::Linear<T, B> hidden_;
  nn::Linear<T, B> logit_;
};

}  // namespace hrtfup::cascade

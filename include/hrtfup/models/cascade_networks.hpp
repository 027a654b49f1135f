#pragma once

#include <optional>
#include <span>
#include <vector>

#include <hrtfup/core/stacked.hpp>
#include <hrtfup/models/aegan_network.hpp>
#include <hrtfup/models/cascade_frame.hpp>
#include <hrtfup/models/harmonic_transform.hpp>
#include <hrtfup/models/unet_network.hpp>

namespace hrtfup::cascade {

/// What the networks take: [batch, layout, channels].
template <class T, class B>
struct Input {
  Tensor<T, B> noisy;
  Tensor<T, B> filtered;  ///< Empty without a `SpectralFilter`.

  static Input of(std::span<const Observation> batch) {
    Input input{stacked<T, B>(batch, &Observation::noisy), {}};
    if (batch.front().filtered.size() > 0) {
      input.filtered = stacked<T, B>(batch, &Observation::filtered);
    }
    return input;
  }
};

/// Between spectra at some directions and the coefficients of one order, which are the tokens.
template <class T, class B>
struct Transform {
  Transform(const Directions& directions, Index order)
      : coefficients(HarmonicTransform<T, B>::from(directions, order)),
        spectra(HarmonicTransform<T, B>::to(directions, order)) {}

  HarmonicTransform<T, B> coefficients;
  HarmonicTransform<T, B> spectra;
};

/// The cascade's gradient graph: from noisy spectra at the layout, through the U-Net and the
/// generator as far as the model has them, to spectra on the grid.
template <class T, class B>
class Networks {
 public:
  struct Output {
    Tensor<T, B> sparse;   ///< Low-order coefficients, after the U-Net if there is one.
    Tensor<T, B> dense;    ///< The generator's coefficients; empty without one.
    Tensor<T, B> spectra;  ///< [batch, grid, channels].
  };

  Networks(const Scope<T, B>& scope, Kind kind, const Sizes& sizes, const Frame& frame)
      : skips_(sizes.skip), sparse_(frame.layout().layout(), sizes.input_order) {
    const nn::Start start = skips_ ? nn::Start::zero : nn::Start::random;
    if (kind.denoises) denoiser_.emplace(scope / "unet", channels, sizes.unet_widths, start);
    if (!kind.upsamples) return;
    generator_.emplace(scope / "generator", harmonic_count(sizes.input_order), channels,
                       sizes.generator, start);
    dense_.emplace(frame.layout().grid(), output_order);
    if (frame.spread()) spread_ = by_channel(*frame.spread(), std::ssize(frame.layout().rows()));
  }

  Output operator()(const Input<T, B>& input, Mode mode) const {
    auto sparse = sparse_.coefficients(input.noisy);
    if (denoiser_) {
      sparse = (*denoiser_)(sparse, mode);
      if (skips_) sparse = sparse + sparse_.coefficients(input.filtered);
    }
    if (!generator_) return {sparse, {}, sparse_.spectra(sparse)};

    auto dense = (*generator_)(sparse, mode);
    if (skips_) {
      constexpr double gain = 0.1;  // at full strength, it soon learns its few listeners by heart
      const auto spread = dot_along(-2, spread_, sparse_.spectra(sparse));  // tokens first
      dense = weighted_sum(1, swap_axes(spread, -4, -3).reshaped(dense.shape()), gain, dense);
    }
    return {sparse, dense, dense_->spectra(dense)};
  }

  [[nodiscard]] const Transform<T, B>& sparse() const { return sparse_; }
  /// Only with a generator.
  [[nodiscard]] const Transform<T, B>& dense() const { return dense_.value(); }
  /// The skip around the generator, from the layout's spectra to coefficients:
  /// [channels, 484, layout]. Empty without one.
  [[nodiscard]] Tensor<T, B> skip_by_channel() const {
    if (spread_.empty()) return {};
    const auto turned = swap_axes(swap_axes(spread_, -1, -2), -2, -3);
    return swap_axes(turned, -4, -3).reshaped({channels, spread_.shape()[-4], spread_.shape()[-2]});
  }

 private:
  /// The skip as a tensor, so that gradients pass through it to the U-Net:
  /// [484, 1, layout, channels].
  [[nodiscard]] Tensor<T, B> by_channel(const LinearSkip& skip, Index layout_size) const {
    const Index tokens = harmonic_count(output_order);
    Matrix<T> all = Matrix<T>::Zero(tokens * layout_size, channels);
    skip.for_each_band([&](Index ear, const BinWeights& share, const MatrixF& weights) {
      const auto on_grid = Tensor<T, B>::from({weights.rows(), weights.cols()}, elements(weights));
      const auto band = dense_->coefficients(on_grid).to_host();
      for (Index bin = share.first; bin < std::min(bins, share.first + share.size()); ++bin) {
        for (Index i = 0; i < all.rows(); ++i) {
          all(i, ear * bins + bin) += share.weights[bin - share.first] * band[i];
        }
      }
    });
    return Tensor<T, B>::from({tokens, 1, layout_size, channels}, elements(all));
  }

  bool skips_;
  Transform<T, B> sparse_;
  std::optional<Transform<T, B>> dense_;
  std::optional<Denoiser<T, B>> denoiser_;
  std::optional<Generator<T, B>> generator_;
  Tensor<T, B> spread_;
};

}  // namespace hrtfup::cascade

#pragma once

#include <optional>
#include <vector>

#include <hrtfup/nn/batch_norm.hpp>
#include <hrtfup/nn/layers.hpp>

namespace hrtfup::nn {

/// A convolution of either kind, then batch norm and PReLU.
template <template <class, class> class Convolution, class T, class B>
class ConvBlock {
 public:
  ConvBlock(const Scope<T, B>& scope, Index in, Index out, Window window, Bias bias = Bias::no)
      : conv_(scope / "conv", in, out, window, bias),
        norm_(scope / "norm", out, Prelu<T, B>(scope).slope()) {}

  /// `x` is one map or several.
  template <class Maps>
  Tensor<T, B> operator()(const Maps& x, Mode mode, const Addend<T, B>& addend = {}) const {
    return norm_(conv_(x), mode, addend);
  }

 private:
  Convolution<T, B> conv_;
  BatchNorm<T, B> norm_;
};

/// Changes the length by `There`, returns by `Back`, and corrects the first result with what the
/// round trip lost. Its input is `maps` feature maps, side by side.
template <template <class, class> class There, template <class, class> class Back, class T, class B>
class BackProjection {
 public:
  BackProjection(const Scope<T, B>& scope, Index channels, Index maps)
      : there_(scope / "there", channels, channels, octave),
        back_(scope / "back", channels, channels, octave),
        correct_(scope / "correct", channels, channels, octave) {
    if (maps > 1) merge_.emplace(scope / "merge", maps * channels, channels, Window{});
  }

  Tensor<T, B> operator()(const std::vector<Tensor<T, B>>& maps, Mode mode) const {
    const auto x = merge_ ? (*merge_)(maps, mode) : maps.front();
    const auto y = there_(x, mode);
    const auto lost = back_(y, mode, {x, -1});
    return correct_(lost, mode, {y});
  }

 private:
  static constexpr Window octave{.kernel = 4, .stride = 2, .padding = 1};

  ConvBlock<There, T, B> there_;
  ConvBlock<Back, T, B> back_;
  ConvBlock<There, T, B> correct_;
  std::optional<ConvBlock<Conv1d, T, B>> merge_;
};

/// The iterative projection unit of both papers' decoders: [batch, n, channels] → [batch, 2n,
/// channels]. Each of its stages sees all earlier maps of the length that it reads, newest first.
template <class T, class B>
class ProjectionUnit {
 public:
  ProjectionUnit(const Scope<T, B>& scope, Index channels, Index stages)
      : output_(scope / "output", stages * channels, channels, {.kernel = 3, .padding = 1}) {
    ups_.emplace_back(scope / "up" / 0, channels, 1);
    for (Index stage = 1; stage < stages; ++stage) {
      downs_.emplace_back(scope / "down" / stage, channels, stage);
      ups_.emplace_back(scope / "up" / stage, channels, stage);
    }
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x, Mode mode) const {
    std::vector<Tensor<T, B>> longs{ups_.front()({x}, mode)};
    std::vector<Tensor<T, B>> shorts;
    for (std::size_t stage = 1; stage < ups_.size(); ++stage) {
      shorts.insert(shorts.begin(), downs_[stage - 1](longs, mode));
      longs.insert(longs.begin(), ups_[stage](shorts, mode));
    }
    return output_(longs, mode);
  }

 private:
  ConvBlock<Conv1d, T, B> output_;
  std::vector<BackProjection<ConvTranspose1d, Conv1d, T, B>> ups_;
  std::vector<BackProjection<Conv1d, ConvTranspose1d, T, B>> downs_;
};

}  // namespace hrtfup::nn

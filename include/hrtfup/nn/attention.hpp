#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <hrtfup/core/gather.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/core/softmax.hpp>
#include <hrtfup/nn/layers.hpp>
#include <hrtfup/nn/rope.hpp>

namespace hrtfup::nn {

/// A learnt term in each head's scores for each distance between tokens.
template <class T, class B>
class PositionBias {
 public:
  PositionBias(const Scope<T, B>& scope, Index length, Index heads)
      : by_distance_(scope.parameter("position_bias", {2 * length - 1, heads}, {})),
        by_pair_(distances(length), 1, 2 * length - 1) {}

  /// [heads, length²].
  Tensor<T, B> operator()() const { return swap_axes(gather(by_distance_, by_pair_), -2, -1); }

 private:
  static std::vector<std::int32_t> distances(Index length) {
    std::vector<std::int32_t> rows(length * length);
    for (Index pair = 0; pair < length * length; ++pair) {
      rows[pair] = static_cast<std::int32_t>(pair / length - pair % length + length - 1);
    }
    return rows;
  }

  Tensor<T, B> by_distance_;
  RowMap<B> by_pair_;
};

enum class Position : std::uint8_t { rotary, bias };

struct AttentionSize {
  Index heads;
  Index groups;  ///< Runs of heads / groups consecutive heads share keys and values.
  Index head_size;
};

/// Grouped-query self-attention, on [batch, length, channels].
template <class T, class B>
class Attention {
 public:
  Attention(const Scope<T, B>& scope, Index channels, Index length, AttentionSize size,
            Position position = Position::rotary)
      : size_(size),
        query_(scope / "query", channels, size.heads * size.head_size, Bias::no),
        key_(scope / "key", channels, size.groups * size.head_size, Bias::no),
        value_(scope / "value", channels, size.groups * size.head_size, Bias::no),
        output_(scope / "output", size.heads * size.head_size, channels, Bias::no) {
    require(size.heads % size.groups == 0, "attention: ", size.heads, " heads do not divide into ",
            size.groups, " groups");
    if (position == Position::rotary) {
      rope_.emplace(length, size.head_size);
    } else {
      bias_.emplace(scope, length, size.heads);
    }
  }

  Tensor<T, B> operator()(const Tensor<T, B>& x) const {
    const auto [heads, groups, head_size] = size_;
    const auto placed = [&](const Tensor<T, B>& y) {
      return rope_ ? (*rope_)(split(y)) : heads_first(y);
    };
    const auto queries = placed(query_(x));
    // A group's heads, stacked as extra rows, meet its keys in one product.
    const Shape stacked = queries.shape().with(-3, groups).with(-2, heads / groups * x.shape()[-2]);
    auto scores = matmul_transposed(queries.reshaped(stacked), placed(key_(x)));
    const double root = std::sqrt(static_cast<double>(head_size));
    if (bias_) {
      scores = weighted_sum(1, scores, root, (*bias_)().reshaped(scores.shape().with(-4, 1)));
    }
    const auto weights = softmax(scores, 1 / root);
    const auto mixed = matmul(weights, heads_first(value_(x))).reshaped(queries.shape());
    return output_(swap_axes(mixed, -3, -2).reshaped(x.shape().with(-1, heads * head_size)));
  }

 private:
  /// [batch, length, n · head size] → [batch, length, n, head size].
  [[nodiscard]] Tensor<T, B> split(const Tensor<T, B>& x) const {
    const Shape& shape = x.shape();
    return x.reshaped({shape[-3], shape[-2], shape[-1] / size_.head_size, size_.head_size});
  }

  [[nodiscard]] Tensor<T, B> heads_first(const Tensor<T, B>& x) const {
    return swap_axes(split(x), -3, -2);
  }

  AttentionSize size_;
  Linear<T, B> query_;
  Linear<T, B> key_;
  Linear<T, B> value_;
  Linear<T, B> output_;
  std::optional<Rope<T, B>> rope_;
  std::optional<PositionBias<T, B>> bias_;
};

}  // namespace hrtfup::nn

#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include <hrtfup/core/autodiff.hpp>
#include <hrtfup/core/panels.hpp>

/// 1-D convolutions on [batch, length, channels], as products with the input's windows in place.
namespace hrtfup {

/// Where a kernel sits on its input. The terms are PyTorch's; padding is with zeros.
struct Window {
  Index kernel = 1;
  Index stride = 1;
  Index padding = 0;
  Index dilation = 1;

  [[nodiscard]] Index reach() const { return dilation * (kernel - 1) + 1; }

  [[nodiscard]] Index positions(Index length) const {
    require(length + 2 * padding >= reach(), "convolution: a length of ", length,
            " is shorter than the kernel's reach of ", reach());
    return (length + 2 * padding - reach()) / stride + 1;
  }

  [[nodiscard]] Index transposed_length(Index length) const {
    return (length - 1) * stride - 2 * padding + reach();
  }

  /// [1, batch, length, channels] as [batch · position, tap · channel].
  template <class T>
  [[nodiscard]] Unfolded<T> over(const View<T>& x, Index position_count) const {
    const Index row = x.stride[2];
    return {{x.data,
             {x.extent[1], position_count, kernel, x.extent[3]},
             {x.stride[1], stride * row, dilation * row, x.stride[3]}},
            -padding * row,
            {-padding, {0, stride, dilation, 0}, x.extent[2]}};
  }
};

namespace detail {

/// A dense view with its leading axes as one: [1, batch, length, channels].
template <class T>
View<T> sequences(const View<T>& x) {
  return View<T>::dense(x.data, {1, x.extent[0] * x.extent[1], x.extent[2], x.extent[3]});
}

template <class T>
using Products = std::vector<backend::Factors<T>>;

template <class B, class T>
void multiply(Combine combine, const backend::Factors<T>& product) {
  B::gemm_unfolded(combine, product.c, product.a, product.b);
}

/// None of them may write what another reads or writes.
template <class B, class T>
void multiply_all(Combine combine, const Products<T>& products) {
  if constexpr (backend::SharesProducts<B, T>) {
    if (!products.empty()) B::gemm_together(combine, std::span(products));
  } else {
    for (const auto& product : products) multiply<B>(combine, product);
  }
}

/// y from each window of x times `taps`, which is [panels, kernel, x's channels, a panel's share
/// of y's].
template <class T>
backend::Factors<T> slide(const View<T>& y, const View<T>& x, const View<T>& taps,
                          const Window& window) {
  return {Unfolded<T>::stack(y), window.over(x, y.extent[2]), Unfolded<T>::stack(taps)};
}

/// The gradient that `slide` gives its taps, where y has the gradient `g`.
template <class T>
backend::Factors<T> correlate(const View<T>& taps, const View<T>& x, const View<T>& g,
                              const Window& window) {
  return {Unfolded<T>::stack(taps), window.over(x, g.extent[2]).transposed(),
          Unfolded<T>::stack(g)};
}

/// The transpose of `slide` sends each row of x times `taps` to its window in y. The rows of y that
/// lie a stride apart meet the same taps, so each such phase is a `slide` with no zeros in it.
template <class T>
struct Phase {
  Phase(Index number, const View<T>& y, const View<T>& all_taps, const Window& whole)
      : rows(y.stepped(2, number, whole.stride)), taps(all_taps.sliced(1, 0, 0)) {
    const auto [kernel, stride, padding, dilation] = whole;
    const Index tap_step = stride / std::gcd(stride, dilation);
    Index first = 0;
    while (first < kernel && (number + padding - first * dilation) % stride != 0) ++first;
    if (first == kernel) return;
    taps = all_taps.stepped(1, first, tap_step).reversed(1);  // in the order of x
    const Index last = first + (taps.extent[1] - 1) * tap_step;
    window = {taps.extent[1], 1, (last * dilation - number - padding) / stride,
              tap_step * dilation / stride};
  }

  [[nodiscard]] bool has_taps() const { return taps.extent[1] > 0; }

  View<T> rows;
  View<T> taps;
  Window window;
};

/// y ∘= the transpose of `slide`.
template <class B, class T>
void spread(Combine combine, const View<T>& y, const View<T>& x, const View<T>& taps,
            const Window& window) {
  Products<T> products;
  for (Index number = 0; number < std::min(window.stride, y.extent[2]); ++number) {
    if (const Phase phase(number, y, taps, window); phase.has_taps()) {
      products.push_back(slide(phase.rows, x, phase.taps, phase.window));
    } else if (combine == Combine::assign) {
      launch<B>(combine, fn::Fill{0}, phase.rows, phase.rows);
    }
  }
  multiply_all<B>(combine, products);
}

/// taps ∘= the gradient that `spread` gives them, where y has the gradient `g`.
template <class B, class T>
void correlate_phases(Combine combine, const View<T>& taps, const View<T>& x, const View<T>& g,
                      const Window& window) {
  if (g.extent[2] < window.stride && combine == Combine::assign) {  // some taps meet no row
    launch<B>(combine, fn::Fill{0}, taps, taps);
  }
  Products<T> products;
  for (Index number = 0; number < std::min(window.stride, g.extent[2]); ++number) {
    if (const Phase phase(number, g, taps, window); phase.has_taps()) {
      products.push_back(correlate(phase.taps, x, phase.rows, phase.window));
    }
  }
  multiply_all<B>(combine, products);
}

/// Gradients need a weight in one piece.
template <class T, class B>
bool must_join(const Tensor<T, B>& weight) {
  return weight.shape()[-4] > 1 && !NoGradient::active();
}

/// A result that starts as `bias`, if there is one, and how to put a product into it.
template <class T, class B>
std::pair<Tensor<T, B>, Combine> start_from(const Tensor<T, B>& bias, const Shape& shape) {
  const Tensor<T, B> result(shape);
  if (bias.empty()) return {result, Combine::assign};
  launch<B>(Combine::assign, fn::Identity{}, result.view(), bias.view());
  return {result, Combine::add};
}

}  // namespace detail

/// Convolves `maps`, side by side along their channels, without joining them. `weight` is [kernel,
/// all channels in, out], or that in panels. `bias` is broadcast over the result, and may be empty.
template <class T, class B>
Tensor<T, B> convolve(const std::vector<Tensor<T, B>>& maps, const Tensor<T, B>& weight,
                      const Window& window, const Tensor<T, B>& bias = {}) {
  using detail::sequences;
  if (detail::must_join(weight)) return convolve(maps, joined(weight), window, bias);
  const Shape first = maps.at(0).shape();
  const Index in = first[-1];
  const Shape whole = joined_shape(weight.shape());
  const Index out = whole[-1];
  require(whole == Shape{window.kernel, in * std::ssize(maps), out}, "convolve: weight ",
          weight.shape(), " does not suit ", maps.size(), " of ", first, " and a kernel of ",
          window.kernel);
  auto [result, combine] =
      detail::start_from(bias, first.with(-2, window.positions(first[-2])).with(-1, out));
  for (Index map = 0; map < std::ssize(maps); ++map) {
    require(maps[map].shape() == first, "convolve: shape ", maps[map].shape(), " is not ", first);
    detail::multiply<B>(map == 0 ? combine : Combine::add,
                        detail::slide(sequences(result.view()), sequences(maps[map].view()),
                                      weight.view().sliced(2, map * in, in), window));
  }
  if (NoGradient::active()) return result;
  std::vector inputs = maps;
  inputs.insert(inputs.end(), {weight, bias});
  return record(result, inputs, [=](const Tensor<T, B>& gradient) {
    const View<T> g = sequences(gradient.view());
    for (Index map = 0; map < std::ssize(maps); ++map) {
      if (const GradientSink to_map{maps[map]}) {
        const auto target = to_map.whole();
        detail::spread<B>(target.combine, sequences(target.view), g,
                          weight.view().sliced(2, map * in, in).transposed(), window);
      }
    }
    if (const GradientSink to_weight{weight}) {
      const auto target = to_weight.whole();
      detail::Products<T> products;
      for (Index map = 0; map < std::ssize(maps); ++map) {
        products.push_back(detail::correlate(target.view.sliced(2, map * in, in),
                                             sequences(maps[map].view()), g, window));
      }
      detail::multiply_all<B>(target.combine, products);
    }
    GradientSink(bias).take(gradient);
  });
}

template <class T, class B>
Tensor<T, B> convolve(const Tensor<T, B>& x, const Tensor<T, B>& weight, const Window& window,
                      const Tensor<T, B>& bias = {}) {
  return convolve(std::vector{x}, weight, window, bias);
}

/// The transpose of `convolve`. `weight` is [kernel, in, out], or that in panels.
template <class T, class B>
Tensor<T, B> convolve_transposed(const Tensor<T, B>& x, const Tensor<T, B>& weight,
                                 const Window& window, const Tensor<T, B>& bias = {}) {
  using detail::sequences;
  if (detail::must_join(weight)) return convolve_transposed(x, joined(weight), window, bias);
  const Index in = x.shape()[-1];
  const Shape whole = joined_shape(weight.shape());
  const Index out = whole[-1];
  require(whole == Shape{window.kernel, in, out}, "convolve_transposed: weight ", weight.shape(),
          " does not suit input ", x.shape(), " and a kernel of ", window.kernel);
  const Index length = x.shape()[-2];
  auto [result, combine] =
      detail::start_from(bias, x.shape().with(-2, window.transposed_length(length)).with(-1, out));
  detail::spread<B>(combine, sequences(result.view()), sequences(x.view()), weight.view(), window);
  return record(result, {x, weight, bias}, [=](const Tensor<T, B>& gradient) {
    const View<T> g = sequences(gradient.view());
    if (const GradientSink to_x{x}) {
      const auto target = to_x.whole();
      detail::multiply<B>(target.combine, detail::slide(sequences(target.view), g,
                                                        weight.view().transposed(), window));
    }
    if (const GradientSink to_weight{weight}) {
      const auto target = to_weight.whole();
      detail::correlate_phases<B>(target.combine, target.view, sequences(x.view()), g, window);
    }
    GradientSink(bias).take(gradient);
  });
}

}  // namespace hrtfup

#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include <hrtfup/core/elementwise.hpp>
#include <hrtfup/nn/parameters.hpp>

namespace hrtfup {

/// `train` normalises by the batch and updates the running statistics. `infer` changes nothing,
/// so threads may share a model.
enum class Mode : std::uint8_t { infer, train };

namespace fn {

/// Sums of these give the mean and the variance in one pass. The pivot is one of the values, which
/// keeps the variance from cancelling however large the mean is.
struct PowersAbout {
  template <class V>
  HRTFUP_ELEMENT std::array<V, 2> operator()(V x, V pivot) const {
    return {x - pivot, (x - pivot) * (x - pivot)};
  }
};

/// The batch's centre and precision, and the new running mean and variance.
struct BatchStatistics {
  static constexpr double epsilon = 1e-5;
  static constexpr double momentum = 0.1;
  double rows;

  template <class V>
  HRTFUP_ELEMENT std::array<V, 4> operator()(V sum, V squares, V pivot, V running_mean,
                                             V running_variance) const {
    const V shift = sum * constant<V>(1 / rows);
    const V variance = Relu{}(squares * constant<V>(1 / rows) - shift * shift);
    return {pivot + shift, InverseSqrt{epsilon}(variance),
            WeightedSum{1 - momentum, momentum}(running_mean, pivot + shift),
            WeightedSum{1 - momentum, momentum * rows / (rows - 1)}(running_variance, variance)};
  }
};

struct Normalise {
  double addend_weight = 0;

  template <class V>
  HRTFUP_ELEMENT V operator()(V x, V centre, V precision, V gain, V bias, V slope) const {
    return Prelu{}((x - centre) * precision * gain + bias, slope);
  }
  template <class V>
  HRTFUP_ELEMENT V operator()(V x, V centre, V precision, V gain, V bias, V slope, V addend) const {
    return (*this)(x, centre, precision, gain, bias, slope) + constant<V>(addend_weight) * addend;
  }
};

/// What one element gives to the gradients of the gain, the bias and the slope.
struct NormaliseTerms {
  template <class V>
  HRTFUP_ELEMENT std::array<V, 3> operator()(V gradient, V x, V centre, V precision, V gain, V bias,
                                             V slope) const {
    const V standardised = (x - centre) * precision;
    const auto slopes = Prelu{}.slopes(standardised * gain + bias, slope);
    return {gradient * slopes[0] * standardised, gradient * slopes[0], gradient * slopes[1]};
  }
};

/// `share` is 1 / rows where the statistics came from x, and 0 where they were constants.
struct NormaliseGradient {
  double share;

  template <class V>
  HRTFUP_ELEMENT V operator()(V gradient, V x, V centre, V precision, V gain, V bias, V slope,
                              V gain_gradient, V bias_gradient) const {
    const V direct = NormaliseTerms{}(gradient, x, centre, precision, gain, bias, slope)[1];
    const V through_statistics = bias_gradient + (x - centre) * precision * gain_gradient;
    return precision * gain * (direct - constant<V>(share) * through_statistics);
  }
};

}  // namespace fn

namespace nn {

/// A PReLU's slope that is not learnt. 0 makes it a ReLU, and 1 leaves its input as it is.
template <class T, class B>
Tensor<T, B> fixed_slope(double slope) {
  return Tensor<T, B>::full({1}, slope);
}

/// A term that a layer adds to its result in the same pass.
template <class T, class B>
struct Addend {
  Tensor<T, B> tensor;
  double weight = 1;
};

/// Normalises each channel over all other axes, with PyTorch's epsilon and momentum. The PReLU that
/// follows it in most places is part of it, which saves a pass and a copy of the activations.
template <class T, class B>
class BatchNorm {
 public:
  BatchNorm(const Scope<T, B>& scope, Index channels, Tensor<T, B> slope = fixed_slope<T, B>(1))
      : gain_(scope.parameter("gain", {channels}, {1})),
        bias_(scope.parameter("bias", {channels}, {0})),
        mean_(scope.state("mean", {channels}, {0})),
        variance_(scope.state("variance", {channels}, {1})),
        slope_(std::move(slope)) {}

  Tensor<T, B> operator()(const Tensor<T, B>& x, Mode mode, const Addend<T, B>& addend = {}) const {
    require(x.shape()[-1] == gain_.size(), "batch norm: shape ", x.shape(), " does not have ",
            gain_.size(), " channels");
    if (mode == Mode::infer) {
      const auto precision = compute(fn::InverseSqrt{fn::BatchStatistics::epsilon}, variance_);
      return normalise(x, mean_, precision, 0, addend);
    }
    const View<T> values = x.as_rows().view();
    const Index rows = values.extent[2];
    require(rows > 1, "batch norm: training needs more than one value per channel");
    const View<T> pivot = values.sliced(2, rows - 1, 1);
    const auto sums = Tensor<T, B>::zeros({2, gain_.size()});
    launch<B>(Combine::add, fn::PowersAbout{}, rows_of<2>(sums), values, pivot);
    const Tensor<T, B> centre(gain_.shape());
    const Tensor<T, B> precision(gain_.shape());
    launch<B>(Combine::assign, fn::BatchStatistics{static_cast<double>(rows)},
              std::array{centre.view(), precision.view(), mean_.view(), variance_.view()},
              rows_of<2>(sums)[0], rows_of<2>(sums)[1], pivot, mean_.view(), variance_.view());
    return normalise(x, centre, precision, 1 / static_cast<double>(rows), addend);
  }

 private:
  template <std::size_t Count>
  static std::array<View<T>, Count> rows_of(const Tensor<T, B>& matrix) {
    std::array<View<T>, Count> rows;
    for (std::size_t row = 0; row < Count; ++row) rows[row] = matrix.view().sliced(2, row, 1);
    return rows;
  }

  [[nodiscard]] Tensor<T, B> normalise(const Tensor<T, B>& x, const Tensor<T, B>& centre,
                                       const Tensor<T, B>& precision, double share,
                                       const Addend<T, B>& addend) const {
    auto y = addend.tensor.empty()
                 ? compute(fn::Normalise{}, x, centre, precision, gain_, bias_, slope_)
                 : compute(fn::Normalise{addend.weight}, x, centre, precision, gain_, bias_, slope_,
                           addend.tensor);
    if (NoGradient::active()) return y;
    return record(y, {x, addend.tensor, gain_, bias_, slope_},
                  [=, gain = gain_, bias = bias_, slope = slope_, weight = addend.weight,
                   to_addend = GradientSink(addend.tensor)](const Tensor<T, B>& gradient) {
                    const auto totals = Tensor<T, B>::zeros({3, gain.size()});
                    const auto sums = rows_of<3>(totals);
                    const auto on_each_element = [&](Combine combine, const auto& f,
                                                     const auto& outputs, const auto&... rest) {
                      launch<B>(combine, f, outputs, gradient.view(), x.view(), centre.view(),
                                precision.view(), gain.view(), bias.view(), slope.view(), rest...);
                    };
                    on_each_element(Combine::add, fn::NormaliseTerms{}, sums);
                    if (const GradientSink to_x{x}) {
                      const auto target = to_x.whole();
                      on_each_element(target.combine, fn::NormaliseGradient{share}, target.view,
                                      sums[0], sums[1]);
                    }
                    GradientSink(gain).add(fn::Identity{}, sums[0]);
                    GradientSink(bias).add(fn::Identity{}, sums[1]);
                    GradientSink(slope).add(fn::Identity{}, sums[2]);
                    to_addend.take(gradient, weight);
                  });
  }

  Tensor<T, B> gain_;
  Tensor<T, B> bias_;
  Tensor<T, B> mean_;
  Tensor<T, B> variance_;
  Tensor<T, B> slope_;
};

}  // namespace nn
}  // namespace hrtfup

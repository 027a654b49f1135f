#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <numbers>

#include <hrtfup/backend/concept.hpp>

/// Element-wise maths, written once for scalars, SIMD batches and device code. A functor that
/// gradients flow through also has `slopes`: its partial derivative for each argument.
namespace hrtfup::fn {

using backend::Identity;
// A batch finds its own overloads by argument-dependent lookup.
using std::abs;
using std::erf;
using std::exp;
using std::log;
using std::sqrt;

template <std::floating_point T>
HRTFUP_ELEMENT T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

template <class V>
HRTFUP_ELEMENT V constant(double value) {
  if constexpr (std::floating_point<V>) {
    return static_cast<V>(value);
  } else {
    return V(static_cast<typename V::value_type>(value));
  }
}

/// The chain rule: the gradient that reaches argument `Argument` of `F`, times `factor`.
template <class F, std::size_t Argument>
struct Chain {
  F f;
  double factor = 1;

  template <class V, class... Vs>
  HRTFUP_ELEMENT V operator()(V gradient, Vs... arguments) const {
    return gradient * constant<V>(factor) * f.slopes(arguments...)[Argument];
  }
};

/// factor · f(…).
template <class F = Identity>
struct Scaled {
  double factor;
  F f{};

  template <class V, class... Vs>
  HRTFUP_ELEMENT V operator()(V first, Vs... rest) const {
    return constant<V>(factor) * f(first, rest...);
  }
};

/// Ignores its argument, which only lends its type.
struct Fill {
  double value;

  template <class V>
  HRTFUP_ELEMENT V operator()(V /*unused*/) const {
    return constant<V>(value);
  }
};

struct WeightedSum {
  double first_weight;
  double second_weight;

  template <class V>
  HRTFUP_ELEMENT V operator()(V a, V b) const {
    return constant<V>(first_weight) * a + constant<V>(second_weight) * b;
  }
};

struct Affine {
  double factor = 1;
  double offset = 0;

  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return constant<V>(factor) * x + constant<V>(offset);
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V /*x*/) const {
    return {constant<V>(factor)};
  }
};

struct Multiply {
  template <class V>
  HRTFUP_ELEMENT V operator()(V a, V b) const {
    return a * b;
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 2> slopes(V a, V b) const {
    return {b, a};
  }
};

struct Square {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return x * x;
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V x) const {
    return {x + x};
  }
};

struct Abs {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return abs(x);
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V x) const {
    const V zero = constant<V>(0);
    return {select(x > zero, constant<V>(1), select(x < zero, constant<V>(-1), zero))};
  }
};

struct Reciprocal {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return constant<V>(1) / x;
  }
};

/// √(x + epsilon). The epsilon keeps the slope finite at zero.
struct Sqrt {
  double epsilon;

  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return sqrt(x + constant<V>(epsilon));
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V x) const {
    return {constant<V>(0.5) / (*this)(x)};
  }
};

/// 1 / √(x + epsilon).
struct InverseSqrt {
  double epsilon;

  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return constant<V>(1) / sqrt(x + constant<V>(epsilon));
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V x) const {
    const V y = (*this)(x);
    return {constant<V>(-0.5) * y * y * y};
  }
};

struct Relu {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return select(x > constant<V>(0), x, constant<V>(0));
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V x) const {
    return {select(x > constant<V>(0), constant<V>(1), constant<V>(0))};
  }
};

struct Prelu {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x, V slope) const {
    return select(x > constant<V>(0), x, x * slope);
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 2> slopes(V x, V slope) const {
    const auto positive = x > constant<V>(0);
    return {select(positive, constant<V>(1), slope), select(positive, constant<V>(0), x)};
  }
};

/// The exact form, x·Φ(x).
struct Gelu {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return x * normal_cdf(x);
  }
  template <class V>
  [[nodiscard]] HRTFUP_ELEMENT std::array<V, 1> slopes(V x) const {
    const V peak = constant<V>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
    return {normal_cdf(x) + x * peak * exp(constant<V>(-0.5) * x * x)};
  }
  template <class V>
  HRTFUP_ELEMENT static V normal_cdf(V x) {
    return constant<V>(0.5) + constant<V>(0.5) * erf(x * constant<V>(1 / std::numbers::sqrt2));
  }
};

}  // namespace hrtfup::fn

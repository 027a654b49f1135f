#pragma once

#include <utility>
#include <vector>

#include <hrtfup/core/random.hpp>
#include <hrtfup/core/tensor.hpp>

#include "backends.hpp"
#include "checks.hpp"

/// Views of every kind. Their values are small whole numbers, so sums are exact in any order, and
/// one term that is lost or counted twice shows.
namespace hrtfup::test {

using backend::Axes;

/// A view into a larger tensor, whose other elements must stay as they are.
template <class B>
struct Operand {
  Tensor<float, B> memory;
  View<float> view;
};

/// Makes the same operands on any backend.
template <class B>
class OperandMaker {
 public:
  explicit OperandMaker(int seed) : trial_(seed), random_(seed) {}

  Operand<B> dense(const Axes& extent) {
    const Shape shape(extent);
    std::vector<float> values(shape.size());
    for (float& value : values) value = static_cast<float>(random_.below(7) - 3);
    const Tensor<float, B> memory(shape, values);
    return {memory, memory.view()};
  }

  /// With gaps along some axes.
  Operand<B> padded(const Axes& extent) {
    Axes larger = extent;
    for (Index& each : larger) each += random_.chance(0.3) ? 1 : 0;
    Operand<B> result = dense(larger);
    for (int axis = 0; axis < 4; ++axis) {
      result.view = result.view.sliced(axis, larger[axis] - extent[axis], extent[axis]);
    }
    return result;
  }

  /// Also with two axes swapped, and at times one reversed.
  Operand<B> strided(Axes extent) {
    const int first = any_axis();
    const int second = random_.chance(0.5) ? first ^ 1 : any_axis();
    std::swap(extent[first], extent[second]);
    Operand<B> result = padded(extent);
    result.view = result.view.swapped(first, second);
    if (random_.chance(0.2)) result.view = result.view.reversed(any_axis());
    return result;
  }

  Axes extent_up_to(const Axes& limit) {
    Axes extent{};
    for (int axis = 0; axis < 4; ++axis) extent[axis] = length_up_to(limit[axis]);
    return extent;
  }

  Index length_up_to(Index limit) { return random_.chance(0.15) ? 1 : 1 + random_.below(limit); }

  /// `extent` with some of its first `axes` set to 1.
  Axes thinned(Axes extent, int axes = 4) {
    for (int axis = 0; axis < axes; ++axis) extent[axis] = random_.chance(0.35) ? 1 : extent[axis];
    return extent;
  }

  [[nodiscard]] int trial() const { return trial_; }
  Random& random() { return random_; }

 private:
  int any_axis() { return static_cast<int>(random_.below(4)); }

  int trial_;
  Random random_;
};

/// `operation(maker)` returns its output. It must equal the reference backend's exactly.
template <class Tested, class Operation>
void check_exact(int trials, const Operation& operation) {
  for (int trial = 0; trial < trials; ++trial) {
    CAPTURE(trial);
    const auto on = [&]<class B>(OperandMaker<B> maker) { return operation(maker).to_host(); };
    CHECK(largest_gap(on(OperandMaker<Tested>(trial)),
                      on(OperandMaker<backend::Reference>(trial))) == 0);
  }
}

}  // namespace hrtfup::test

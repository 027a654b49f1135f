#include <hrtfup/core/convolution.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/core/softmax.hpp>

#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

/// Runs `operation` in float on the same random tensors on `B` and on the reference backend.
template <class B, class Operation>
void check_against_reference(const Shape& first, const Shape& second, const Operation& operation) {
  const auto on = [&]<class Each>(Each /*backend*/) {
    Random random(11);
    const auto a = random_tensor<Each, float>(first, random);
    const auto b = random_tensor<Each, float>(second, random);
    return operation(a.detached(), b.detached()).to_host();
  };
  INFO(text(first, " and ", second));
  CHECK(largest_gap(on(B()), on(backend::Reference())) < 2e-3);
}

// The sizes straddle vector widths, tiles, cache blocks and the thresholds for threads.
TEST_CASE_TEMPLATE("products agree with the reference at odd sizes", B, HRTFUP_FAST_BACKENDS) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Index limit = trial < 35 ? 70 : 400;
    const Index batch = 1 + random.below(3);
    const Index rows = 1 + random.below(limit);
    const Index depth = 1 + random.below(limit);
    const Index columns = 1 + random.below(limit);
    check_against_reference<B>({batch, rows, depth}, {depth, columns},
                               [](const auto& a, const auto& b) { return matmul(a, b); });
    check_against_reference<B>(
        {rows, depth}, {batch, columns, depth},
        [](const auto& a, const auto& b) { return matmul_transposed(a, b); });
  }
}

TEST_CASE_TEMPLATE("maps and reductions agree with the reference", B, HRTFUP_FAST_BACKENDS) {
  Random random(2);
  for (int trial = 0; trial < 40; ++trial) {
    const Shape full{1 + random.below(4), 1 + random.below(5), 1 + random.below(90),
                     1 + random.below(90)};
    Shape partial = full;
    for (int axis = -4; axis < 0; ++axis) {
      if (random.chance(0.5)) partial = partial.with(axis, 1);
    }
    check_against_reference<B>(full, partial,
                               [](const auto& a, const auto& b) { return gelu(a * b); });
    check_against_reference<B>(full, partial, [](const auto& a, const auto& b) {
      return compute_sum(b.shape(), fn::Scaled<fn::Multiply>{0.01}, a, b);
    });
    check_against_reference<B>(full, partial, [](const auto& a, const auto& b) {
      return softmax(reverse(swap_axes(a + b, -1, -3), -1));
    });
  }
}

/// A convolution's result, then its gradients. It is used twice, so that those are added to.
template <class B>
std::array<std::vector<float>, 3> convolved(const Shape& input, Index out, const Window& window,
                                            bool transposed) {
  Random random(12);
  const auto x = random_tensor<B, float>(input, random);
  const auto weight = random_tensor<B, float>(
      transposed ? Shape{input[-1], window.kernel, out} : Shape{window.kernel, input[-1], out},
      random);
  const auto apply = [&] {
    return transposed ? convolve_transposed(x, weight, window) : convolve(x, weight, window);
  };
  const auto y = apply();
  const auto projection = random_tensor<B, float>(y.shape(), random).detached();
  backward(static_cast<double>(y.size()) * mean((y + apply()) * projection));
  return {y.to_host(), x.gradient().to_host(), weight.gradient().to_host()};
}

// Even lengths and 32 channels or more let windows pair up, and 128 do so with an odd kernel.
TEST_CASE_TEMPLATE("convolutions and their gradients agree with the reference", B,
                   HRTFUP_FAST_BACKENDS) {
  const std::vector<std::pair<Shape, Index>> sizes{
      {{3, 5, 19}, 7}, {{2, 333, 9}, 21}, {{3, 100, 33}, 35}, {{1, 12, 135}, 130}};
  for (const Window window : {Window{4, 2, 1}, Window{3, 1, 1}, Window{3, 1, 2, 2}}) {
    for (const auto& [input, out] : sizes) {
      for (const bool transposed : {false, true}) {
        INFO(text(input, " to ", out, ", kernel ", window.kernel, ", transposed ", transposed));
        const auto own = convolved<B>(input, out, window, transposed);
        const auto expected = convolved<backend::Reference>(input, out, window, transposed);
        for (int each = 0; each < 3; ++each) CHECK(largest_gap(own[each], expected[each]) < 2e-3);
      }
    }
  }
}

}  // namespace
}  // namespace hrtfup::test

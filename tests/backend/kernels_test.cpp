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

TEST_CASE_TEMPLATE("convolutions agree with the reference", B, HRTFUP_FAST_BACKENDS) {
  for (const Index length : {5, 333}) {
    check_against_reference<B>({3, length, 19}, {3, 19, 7}, [](const auto& x, const auto& weight) {
      return convolve(x, weight, {.kernel = 3, .padding = 2, .dilation = 2});
    });
    check_against_reference<B>({3, length, 19}, {4, 19, 21}, [](const auto& x, const auto& weight) {
      return convolve_transposed(x, weight, {.kernel = 4, .stride = 2, .padding = 1});
    });
  }
}

// With few rows and many weights, threads share the depth and each sums its own terms.
TEST_CASE_TEMPLATE("short, deep convolutions agree with the reference", B, HRTFUP_FAST_BACKENDS) {
  for (const Window window : {Window{1}, Window{3, 1, 1}, Window{4, 2, 1}}) {
    const Index in = 1100 / window.kernel;
    check_against_reference<B>(
        {2, 11, in}, {window.kernel, in, 130},
        [&](const auto& x, const auto& weight) { return convolve(x, weight, window); });
  }
}

TEST_CASE_TEMPLATE("a recording runs only when asked, and holds no transfer", B,
                   HRTFUP_FAST_BACKENDS) {
  using Values = Tensor<float, B>;
  auto x = Values::full({70}, 1);
  const auto replay = B::record([&] { x.assign(x + (x + x)); });
  CHECK(x.to_host().back() == 1);
  replay();
  const auto other = Values::full({70}, 5);  // must not get the recording's memory
  replay();
  CHECK((x + other).to_host().back() == 14);
  check_refuses("a download cannot", [&] { B::record([&] { (void)x.to_host(); }); });
  check_refuses("an upload cannot", [&] { B::record([&] { x.assign(std::vector<float>(70)); }); });
  CHECK(x.to_host().back() == 9);
}

}  // namespace
}  // namespace hrtfup::test

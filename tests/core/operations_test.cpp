#include <hrtfup/core/algebra.hpp>
#include <hrtfup/core/convolution.hpp>
#include <hrtfup/core/gather.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/rearrange.hpp>
#include <hrtfup/core/softmax.hpp>

#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE_TEMPLATE("operations give the values worked out by hand", B, HRTFUP_BACKENDS) {
  using Values = std::vector<double>;
  const Tensor<double, B> a({2, 3}, Values{1, 2, 3, 4, 5, 6});
  const Tensor<double, B> row({3}, Values{1, 0, -1});
  CHECK((a + row).to_host() == Values{2, 2, 2, 5, 5, 5});
  CHECK(relu(a * row).to_host() == Values{1, 0, 0, 4, 0, 0});
  CHECK(mean_along(-2, a).to_host() == Values{2.5, 3.5, 4.5});
  CHECK(matmul_transposed(a, a).to_host() == Values{14, 32, 32, 77});
  CHECK(swap_axes(a, -1, -2).to_host() == Values{1, 4, 2, 5, 3, 6});
  CHECK(concatenate<double, B>({slice(a, -1, 2, 1), a}, -1).to_host() ==
        Values{3, 1, 2, 3, 6, 4, 5, 6});
  CHECK(convolve(a.reshaped({6, 1}), row.reshaped({3, 1, 1}), {.kernel = 3, .padding = 1})
            .to_host() == Values{-2, -2, -2, -2, -2, 5});
  CHECK(softmax(1000 * row).to_host() == Values{1, 0, 0});
}

TEST_CASE_TEMPLATE("element-wise gradients match finite differences", B, HRTFUP_BACKENDS) {
  Random random(1);
  const auto a = random_tensor<B>({2, 3, 19}, random);
  const auto b = random_tensor<B>({3, 1}, random);
  check_gradients<B>({a, b}, [&] { return (a + b) * (0.5 * a - b); });
  check_gradients<B>({a}, [&] { return relu(a) + gelu(a); });
  check_gradients<B>({a, b}, [&] { return elementwise(fn::Prelu{}, a, b); });
  check_gradients<B>({a}, [&] { return mean_along(-2, a, fn::Abs{}); });
  check_gradients<B>({a}, [&] { return mean(a * a, fn::Sqrt{0.1}); });
  check_gradients<B>({a}, [&] { return elementwise(fn::InverseSqrt{0.1}, a * a); });
  check_gradients<B>({a}, [&] { return softmax(a, 0.7) + a; });
  check_gradients<B>({a, b}, [&] { return dot_along(-2, a, b); });
  check_gradients<B>({a}, [&] {  // a sum hands its gradient on without a copy
    const auto twice = a + a;
    return (twice + softmax(twice)) + twice * a;
  });
}

TEST_CASE_TEMPLATE("gradients of products match finite differences", B, HRTFUP_BACKENDS) {
  Random random(2);
  const auto a = random_tensor<B>({2, 3, 4, 5}, random);
  const auto b = random_tensor<B>({3, 5, 4}, random);
  const auto matrix = random_tensor<B>({5, 4}, random);
  check_gradients<B>({a, b}, [&] { return matmul(a, b); });
  check_gradients<B>({a, matrix}, [&] { return matmul(matrix, a); });
  check_gradients<B>({a, matrix}, [&] { return matmul(a, matrix); });
  check_gradients<B>({b, matrix}, [&] { return matmul_transposed(b, matrix); });
}

TEST_CASE_TEMPLATE("gradients of moves match finite differences", B, HRTFUP_BACKENDS) {
  Random random(3);
  const auto a = random_tensor<B>({2, 3, 5}, random);
  check_gradients<B>({a}, [&] { return reverse(swap_axes(a, -1, -3), -2); });
  check_gradients<B>({a}, [&] { return concatenate<double, B>({a, slice(a, -2, 1, 2), a}, -2); });
  check_gradients<B>({a}, [&] { return gather(a, RowMap<B>({0, 0, 2, -1, 0, 1, -1, -1}, 2, 3)); });
}

TEST_CASE_TEMPLATE("the graph records only what is asked for", B, HRTFUP_BACKENDS) {
  Random random(4);
  const auto a = random_tensor<B>({3}, random);
  const auto loss = mean(a);
  backward(loss);
  backward(mean(a));
  CHECK(a.gradient().to_host()[0] == doctest::Approx(2.0 / 3));
  check_refuses("already used", [&] { backward(loss); });
  check_refuses("no tracked tensor", [&] { backward(mean(a.detached())); });
  const NoGradient no_gradient;
  CHECK(!mean(a).node());
}

TEST_CASE_TEMPLATE("a backward pass leaves out the leaves that are not wanted", B,
                   HRTFUP_BACKENDS) {
  Random random(5);
  const auto a = random_tensor<B>({3}, random);
  const auto b = random_tensor<B>({3}, random);
  std::vector<std::vector<double>> finished;
  backward(
      mean(3 * (a * relu(b)) + 3 * a), [&](const auto& leaf) { return &leaf == a.node().get(); },
      [&](const auto& leaf) { finished.push_back(leaf.gradient.to_host()); });
  REQUIRE(finished.size() == 1);
  CHECK(largest_gap(finished[0], elementwise(fn::Affine{1, 1}, relu(b)).to_host()) < 1e-12);
  CHECK(b.gradient().empty());
  backward(mean(b));
  CHECK(!b.gradient().empty());
}

TEST_CASE("products of host matrices may be empty") {
  CHECK(product(MatrixD(3, 0), MatrixD(0, 2)) == MatrixD::Zero(3, 2));
  CHECK(product(MatrixD(MatrixD::Ones(4, 3)).transpose(), MatrixD(4, 0)).rows() == 3);
}

TEST_CASE("errors name the operation and the shapes") {
  const auto a = Tensor<double, backend::Reference>::zeros({2, 3});
  check_refuses("matmul: shapes [2, 3] and [2, 3]", [&] { matmul(a, a); });
  check_refuses("broadcast: shapes [2, 3] and [3, 2]", [&] { a + a.reshaped({3, 2}); });
  check_refuses("slice: 2 from 2", [&] { slice(a, -1, 2, 2); });
}

}  // namespace
}  // namespace hrtfup::test

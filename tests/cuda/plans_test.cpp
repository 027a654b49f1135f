#include <hrtfup/core/elementwise.hpp>
#include <hrtfup/core/random.hpp>

#include "support/backends.hpp"
#include "support/checks.hpp"

namespace hrtfup::test {
namespace {

namespace gpu = backend::cuda;

TEST_CASE("division by a product is exact up to the limit") {
  Random random(1);
  std::vector<Index> divisors{gpu::max_elements};
  for (int bit = 1; bit <= 30; ++bit) {
    const Index power = Index{1} << bit;
    divisors.insert(divisors.end(), {power - 1, power, power + 1, power + random.below(power)});
  }
  for (const Index divisor : divisors) {
    const gpu::Divisor by(divisor);
    const Index last_multiple = gpu::max_elements / divisor * divisor;
    for (const Index dividend :
         {Index{0}, divisor - 1, divisor, last_multiple - 1, last_multiple, gpu::max_elements}) {
      REQUIRE(by.quotient(dividend) == dividend / divisor);
    }
  }
}

TEST_CASE("a walk joins the axes that every operand allows") {
  const auto whole = View<float>::dense(nullptr, {2, 3, 4, 5});
  CHECK(gpu::Walk<2>(whole.extent, {whole.stride, whole.stride}).rank() == 1);
  const gpu::Walk<2> with_bias(whole.extent, {whole.stride, backend::Axes{0, 0, 0, 1}});
  CHECK(with_bias.rank() == 2);
  CHECK(with_bias.at(117) == gpu::Offsets<2>{117, 2});
  check_refuses("past the limit",
                [] { gpu::Walk<1>({1, 1, 3, 1}, {backend::Axes{0, 0, Index{1} << 30, 0}}); });
}

TEST_CASE("a reduction's threads read neighbouring memory, and are neither idle nor too many") {
  const gpu::ReductionPlan rows({1, 1, 4096, 512}, {0, 0, 1, 0});
  CHECK((rows.by_warps && rows.parts == 1));
  const gpu::ReductionPlan columns({1, 1, 4096, 512}, {0, 0, 0, 1});
  CHECK((!columns.by_warps && columns.parts == 256));
  CHECK(gpu::ReductionPlan({1, 1, 256, 512}, {0, 0, 0, 1}).parts == 1);  // so two launches suffice
  CHECK(gpu::ReductionPlan({1, 1, 1, gpu::max_elements}, {}).parts == 8192);
}

TEST_CASE("a product with two batch axes and a transposed operand is one cuBLAS call") {
  std::vector<float> memory(1000);
  const auto c = View<float>::dense(memory.data(), {2, 3, 4, 5});
  const auto a = View<float>::dense(memory.data() + 200, {2, 3, 4, 7});
  const auto b = View<float>::dense(memory.data() + 400, {2, 3, 5, 7});
  const auto calls = gpu::blas_calls(Combine::add, c, a, b.transposed());
  REQUIRE(calls.size() == 1);
  const auto& call = calls.front();
  const auto fields = [](const gpu::BlasMatrices<float>& x) {
    return std::tuple<float*, bool, int, Index>{x.data, x.transposed, x.leading, x.stride};
  };
  CHECK(std::tuple{call.m, call.n, call.k, call.count, call.beta} == std::tuple{5, 4, 7, 6, 1});
  CHECK(fields(call.a) == fields({b.data, true, 7, 35}));
  CHECK(fields(call.b) == fields({a.data, false, 7, 28}));
  CHECK(fields(call.c) == fields({c.data, false, 5, 20}));
}

TEST_CASE("no kernel depends on the order in which its threads run") {
  Random random(2);
  const Tensor<float, EmulatedCuda> x({3, 1001, 37}, random.normals<float>(3 * 1001 * 37));
  for (const Shape& shape : {x.shape(), Shape{}, Shape{37}, Shape{1001, 1}, Shape{3, 1, 37}}) {
    const auto in_order = compute_sum(shape, fn::Identity{}, x).to_host();
    EmulatedDevice::backwards = true;
    const auto backwards = compute_sum(shape, fn::Identity{}, x).to_host();
    EmulatedDevice::backwards = false;
    CHECK(in_order == backwards);
  }
}

}  // namespace
}  // namespace hrtfup::test

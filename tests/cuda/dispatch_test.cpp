// What is particular to the CUDA backend: its limits, its long reductions and its recordings.

#include <functional>
#include <thread>

#include <hrtfup/core/elementwise.hpp>
#include <hrtfup/core/matmul.hpp>
#include <hrtfup/core/random.hpp>

#include "support/operands.hpp"

namespace hrtfup::test {
namespace {

using CudaUnderTest = HRTFUP_CUDA_BACKEND;

TEST_CASE("CUDA folds long reductions across teams") {
  const std::vector<std::pair<Axes, Axes>> cases{
      {{1, 1, 1, 300'007}, {1, 1, 1, 1}}, {{1, 1, 3, 20'011}, {1, 1, 3, 1}},
      {{1, 7, 1001, 33}, {1, 1, 1, 33}},  {{1, 1, 40'009, 3}, {1, 1, 1, 3}},
      {{101, 3, 97, 5}, {1, 3, 1, 5}},    {{2, 131, 3, 127}, {2, 1, 3, 1}}};
  for (const auto& extents : cases) {
    CAPTURE(text(Shape(extents.first)));
    const auto whole = View<float>::dense(nullptr, extents.second).broadcast(extents.first);
    REQUIRE(backend::cuda::ReductionPlan(whole.extent, whole.stride).parts > 1);
    for (const Combine combine : {Combine::add, Combine::max}) {
      check_exact<CudaUnderTest>(1, [&]<class B>(OperandMaker<B>& maker) {
        const auto out = maker.strided(extents.second);
        const auto in = maker.dense(extents.first);
        launch<B>(Combine::assign, fn::Fill{-9}, out.view, out.view);
        launch<B>(combine, fn::WeightedSum{1, 1}, out.view, in.view,
                  Tensor<float, B>::full({}, -4).view());  // all below 0, which is no neutral max
        return out.memory;
      });
    }
  }
}

TEST_CASE("CUDA multiplies more matrices than one call takes") {
  check_exact<CudaUnderTest>(1, []<class B>(OperandMaker<B>& maker) {
    const auto a = maker.dense({2, 35'000, 1, 2});
    return matmul(a.memory, maker.dense({2, 35'000, 2, 2}).memory);
  });
}

TEST_CASE("CUDA gives the same bits to threads that share tensors") {
  Random random(1);
  const Tensor<float, CudaUnderTest> x({3001, 37}, random.normals<float>(3001 * 37));
  const Tensor<float, CudaUnderTest> weight({37, 5}, random.normals<float>(37 * 5));
  const auto result = [&] { return mean_along(-2, gelu(matmul(x, weight))).to_host(); };
  std::vector<std::vector<float>> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& each : results) threads.emplace_back([&each, &result] { each = result(); });
  }
  for (const auto& each : results) CHECK(each == result());
}

TEST_CASE("CUDA refuses what it cannot do, before it touches memory") {
  const auto one = Tensor<float, CudaUnderTest>::zeros({1, 1});
  const View<float> huge = one.view().broadcast({1, 1, 1 << 16, 1 << 15});
  const View<float> row = one.view().broadcast({1, 1, 1, 2});
  check_refuses("past the limit of 2147483647",
                [&] { launch<CudaUnderTest>(Combine::add, fn::Identity{}, one.view(), huge); });
  check_refuses("a reduction must add",
                [&] { launch<CudaUnderTest>(Combine::assign, fn::Identity{}, one.view(), row); });
  check_refuses("only be assigned or added",
                [&] { CudaUnderTest::gemm(Combine::max, one.view(), one.view(), one.view()); });
}

}  // namespace
}  // namespace hrtfup::test

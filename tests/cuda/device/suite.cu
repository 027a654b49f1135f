// The cases that every backend passes, and those of the runtime itself, on the GPU.

#include "backend/kernels_test.cpp"
#include "backend/views_test.cpp"
#include "core/operations_test.cpp"
#include "cuda/dispatch_test.cpp"
#include "nn/cascade_layers_test.cpp"
#include "nn/layers_test.cpp"

namespace hrtfup::test {
namespace {

using backend::Cuda;
using OnGpu = Tensor<float, Cuda>;

TEST_CASE("running out of device memory says what to reduce, and CUDA works afterwards") {
  check_refuses("out of memory; use a smaller model",
                [] { Cuda::allocate<float>(Index{1} << 38); });
  CHECK(OnGpu::full({}, 3).item() == 3);
}

TEST_CASE("floats keep all of their bits unless TF32 is allowed") {
  constexpr Index size = 512;
  const double value = 1 + 0x1p-13;  // TF32 rounds this to 1; a float holds every partial sum
  const auto first_element = [&] {
    return matmul(OnGpu::full({size, size}, value), OnGpu::full({size, size}, 1)).to_host()[0];
  };
  Cuda::allow_tf32(true);
  CHECK(first_element() == doctest::Approx(size * value).epsilon(1e-3));
  Cuda::allow_tf32(false);
  CHECK(first_element() == size * value);
}

TEST_CASE("host memory may be reused as soon as an upload returns, pinned or not") {
  constexpr Index size = 1 << 22;
  float* pinned = nullptr;
  REQUIRE(cudaMallocHost(&pinned, size * sizeof(float)) == cudaSuccess);
  std::vector<float> ordinary(size);
  for (const std::span<float> host : {std::span(pinned, size), std::span(ordinary)}) {
    const auto busy = OnGpu::zeros({4096, 4096});
    matmul(busy, busy);
    std::ranges::fill(host, 1.0F);
    const OnGpu uploaded({size}, host);
    std::ranges::fill(host, 2.0F);
    CHECK(std::ranges::count(uploaded.to_host(), 1.0F) == size);
  }
  CHECK(cudaFreeHost(pinned) == cudaSuccess);
}

TEST_CASE("tensors outlive the workspace that they were made in") {
  OnGpu kept;
  {
    const Cuda::Workspace workspace;
    kept = 2 * OnGpu::full({1 << 20}, 1);
  }
  CHECK(mean(kept).item() == 2);
}

}  // namespace
}  // namespace hrtfup::test

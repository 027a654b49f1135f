#pragma once

#include <cstdint>
#include <type_traits>

#include <cub/device/device_for.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cuda_runtime.h>

#include <hrtfup/backend/cuda/kernels.hpp>

/// Runs the kernels of kernels.hpp on a GPU. CCCL supplies the loop over threads and a warp's
/// folds.
namespace hrtfup::backend::cuda {

inline constexpr std::uint32_t block_warps = 4;

/// The team of 32. All of its threads make the same calls.
struct Warp {
  static constexpr std::uint32_t size = warp_threads;

  template <class Body>
  __device__ __forceinline__ void each_lane(const Body& body) const {
    body(threadIdx.x % size);
  }

  template <class Body>
  __device__ __forceinline__ auto fold(Combine combine, const Body& body) const {
    auto totals = body(threadIdx.x % size);
    using T = typename decltype(totals)::value_type;
    __shared__ typename cub::WarpReduce<T>::TempStorage storage[block_warps];
    for (T& total : totals) {
      total = cub::WarpReduce<T>(storage[threadIdx.x / size]).Reduce(total, Merge{combine});
      total = __shfl_sync(0xffff'ffffU, total, 0);  // only lane 0 has it
      __syncwarp();                                 // before the storage is used again
    }
    return totals;
  }

 private:
  struct Merge {
    Combine combine;

    template <class T>
    __device__ __forceinline__ T operator()(T total, T value) const {
      return merged(combine, total, value);
    }
  };
};

/// `__grid_constant__` lets the kernel's methods read it in place; else each thread might copy it.
template <class Kernel>
__global__ void __launch_bounds__(block_warps* warp_threads)
    run_warps(const __grid_constant__ Kernel kernel, std::uint32_t count) {
  const std::uint32_t item = blockIdx.x * block_warps + threadIdx.x / warp_threads;
  if (item < count) kernel(Warp{}, item);
}

template <class Kernel>
struct OnThread {
  Kernel kernel;

  __device__ __forceinline__ void operator()(std::uint32_t item) const { kernel(Thread{}, item); }
};

/// A kernel is copied to the GPU byte for byte, among at most 4 KB of arguments.
template <class Kernel>
concept Launchable = std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4000;

template <Launchable Kernel>
cudaError_t queue_threads(const Kernel& kernel, cudaStream_t stream) {
  return cub::DeviceFor::Bulk(kernel.count(), OnThread<Kernel>{kernel}, stream);
}

template <Launchable Kernel>
cudaError_t queue_warps(const Kernel& kernel, cudaStream_t stream) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(ceil_div(kernel.count(), block_warps));
  config.blockDim = dim3(block_warps * warp_threads);
  config.stream = stream;
  return cudaLaunchKernelEx(&config, run_warps<Kernel>, kernel, kernel.count());
}

}  // namespace hrtfup::backend::cuda

#pragma once

#ifndef __CUDACC__
#error "hrtfup/backend/cuda.hpp needs nvcc: include it in a .cu file, and link hrtfup::cuda"
#endif

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <cuda_runtime.h>

#include <hrtfup/backend/cuda/context.hpp>
#include <hrtfup/backend/cuda/dispatch.hpp>
#include <hrtfup/backend/cuda/launch.hpp>

namespace hrtfup::backend {

namespace cuda {

/// The GPU. Work is queued and runs later; only `download` and `synchronise` wait for it.
class Device {
 public:
  /// The pool keeps freed memory for reuse. The end of a workspace gives it back to the driver.
  class Workspace {
   public:
    Workspace() = default;
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() { context_->trim(); }

   private:
    Context* context_ = &Context::get();
  };

  /// What is missing for this backend to run (the driver, or a GPU); empty if nothing is.
  static std::string missing() { return Context::missing(); }

  /// Lets products of floats round their inputs to TF32, which keeps 10 bits of 23, on GPUs from
  /// Ampere on. It is off at the start, and applies to all threads.
  static void allow_tf32(bool allowed) { tf32() = allowed; }

  static void synchronise() { Context::get().synchronise(); }

  template <class T>
  static std::shared_ptr<T> allocate(Index count) {
    void* const block = Context::get().allocate(static_cast<std::size_t>(count) * sizeof(T));
    return {static_cast<T*>(block), [](T* freed) { Context::get().release(freed); }};
  }

  template <class T>
  static void upload(T* memory, std::span<const T> host) {
    Context::get().upload(memory, host.data(), host.size_bytes());
  }

  template <class T>
  static void download(std::span<T> host, const T* memory) {
    Context::get().download(host.data(), memory, host.size_bytes());
  }

 protected:
  template <class Kernel>
  static void launch_threads(const char* operation, const Kernel& kernel) {
    check(queue_threads(kernel, Context::get().work_stream()), operation);
  }

  template <class Kernel>
  static void launch_warps(const char* operation, const Kernel& kernel) {
    check(queue_warps(kernel, Context::get().work_stream()), operation);
  }

  static std::function<void()> capture(const std::function<void()>& body) {
    return Context::get().capture(body);
  }

  template <class T>
  static void multiply(const BlasCall<T>& call) {
    Context::get().multiply(call, tf32());
  }

 private:
  static std::atomic<bool>& tf32() {
    static std::atomic<bool> allowed = false;
    return allowed;
  }
};

}  // namespace cuda

/// An NVIDIA GPU: cuBLAS for products, and our functors through CCCL for the rest. Where there is
/// none, its first use throws. See docs/cuda.md.
class Cuda : public cuda::Dispatch<cuda::Device> {
 public:
  static constexpr std::string_view name = "cuda";
};

}  // namespace hrtfup::backend

#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>

#include <hrtfup/backend/cuda/blas_plan.hpp>
#include <hrtfup/backend/cuda/status.hpp>

namespace hrtfup::backend::cuda {

/// The process's one stream, memory pool and cuBLAS handle. All threads queue on that stream, so
/// what one has asked for is done before whatever another asks for later, and they may share
/// tensors without events.
class Context {
 public:
  /// Starts on first use, on the current GPU. It is never destroyed, since tensors in static
  /// storage may outlive any owner.
  static Context& get() {
    static auto* const context = new Context;
    return *context;
  }

  /// What is missing for CUDA to run; empty if nothing is.
  static std::string missing() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    int driver_version = 0;
    if (cudaDriverGetVersion(&driver_version) != cudaSuccess) driver_version = 0;
    return obstacle(status, driver_version);
  }

  /// Where this thread's kernels go: into the graph that it is capturing, if any.
  [[nodiscard]] cudaStream_t work_stream() const {
    return capturing() != nullptr ? capturing() : stream();
  }

  /// Makes a CUDA graph of the kernels that `body` launches, and returns what launches that graph.
  /// A stream of its own captures them, so other threads' work stays out, and memory still comes
  /// from the shared stream, which the graph runs on. The relaxed mode allows both.
  std::function<void()> capture(const std::function<void()>& body) {
    const std::scoped_lock one_at_a_time(capture_mutex_);
    cudaStream_t own = capture_stream_.get();
    check(cudaStreamBeginCapture(own, cudaStreamCaptureModeRelaxed), "starting a graph");
    capturing() = own;
    std::exception_ptr failure;
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
    }
    capturing() = nullptr;
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(own, &captured);
    const Owned<cudaGraph_t> graph(captured);
    if (failure) {
      cudaGetLastError();  // the capture's own failure only follows from that one
      std::rethrow_exception(failure);
    }
    check(status, "ending a graph");
    cudaGraphExec_t ready = nullptr;
    check(cudaGraphInstantiateWithFlags(&ready, graph.get(), 0), "preparing a graph");
    return [this, kept = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
      const std::scoped_lock lock(blas_mutex_);  // it holds products
      check(cudaGraphLaunch(kept.get(), stream()), "launching a graph");
    };
  }

  [[nodiscard]] std::string gpu_name() const {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, gpu_), "reading the GPU's name");
    return properties.name;
  }

  void synchronise() const { check(cudaStreamSynchronize(stream()), "waiting for the GPU"); }

  void* allocate(std::size_t bytes) {
    check(release_status_.exchange(cudaSuccess), "freeing memory");
    void* block = nullptr;
    check(cudaMallocFromPoolAsync(&block, bytes, pool_.get(), stream()), "allocating ", bytes,
          " bytes");
    return block;
  }

  /// The block returns to the pool once the work queued so far is done.
  void release(void* block) noexcept { defer(cudaFreeAsync(block, stream())); }

  /// Gives the pool's spare memory back to the driver.
  void trim() noexcept {
    defer(cudaStreamSynchronize(stream()));
    defer(cudaMemPoolTrimTo(pool_.get(), 0));
  }

  /// `host` may be reused on return. CUDA stages ordinary memory before it returns, but it reads
  /// pinned memory later.
  void upload(void* memory, const void* host, std::size_t bytes) const {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, host), "upload");
    check(cudaMemcpyAsync(memory, host, bytes, cudaMemcpyHostToDevice, stream()), "upload");
    if (attributes.type != cudaMemoryTypeUnregistered) synchronise();
  }

  void download(void* host, const void* memory, std::size_t bytes) const {
    check(cudaMemcpyAsync(host, memory, bytes, cudaMemcpyDeviceToHost, stream()), "download");
    synchronise();
  }

  template <class T>
  void multiply(const BlasCall<T>& call, bool in_tf32) {
    constexpr bool is_float = std::same_as<T, float>;
    static_assert(is_float || std::same_as<T, double>, "cuBLAS multiplies float and double");
    const cudaDataType type = is_float ? CUDA_R_32F : CUDA_R_64F;
    const cublasComputeType_t float_maths =
        in_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    const auto operation = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const auto& [m, n, k, a, b, c, beta, count] = call;
    const T alpha = 1;
    // One call may be several kernels that share the handle's workspace, so calls must not mingle.
    const std::scoped_lock lock(blas_mutex_);
    check(cublasSetStream(blas_.get(), work_stream()), "choosing the stream");
    // A new stream drops the workspace, and without one cuBLAS would allocate inside a graph.
    check(cublasSetWorkspace(blas_.get(), blas_workspace_.get(), blas_workspace_bytes),
          "setting the workspace");
    check(cublasGemmStridedBatchedEx(blas_.get(), operation(a.transposed), operation(b.transposed),
                                     m, n, k, &alpha, a.data, type, a.leading, a.stride, b.data,
                                     type, b.leading, b.stride, &beta, c.data, type, c.leading,
                                     c.stride, count, is_float ? float_maths : CUBLAS_COMPUTE_64F,
                                     CUBLAS_GEMM_DEFAULT),
          count, " products of ", n, " x ", k, " and ", k, " x ", m);
  }

 private:
  static constexpr std::size_t blas_workspace_bytes = 32U << 20U;  // NVIDIA's advice for Hopper

  /// Frees what a failed start had made, so that a later use can try again.
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(void* memory) const { cudaFree(memory); }
    void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
    void operator()(cudaMemPool_t pool) const { cudaMemPoolDestroy(pool); }
    void operator()(cublasHandle_t blas) const { cublasDestroy(blas); }
  };

  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

  Context() {
    const std::string cause = missing();
    require(cause.empty(), "CUDA cannot run: ", cause);
    check(cudaGetDevice(&gpu_), "choosing the GPU");

    stream_ = new_stream();
    capture_stream_ = new_stream();

    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = gpu_;
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    pool_.reset(pool);
    // Otherwise each download would empty the pool, and the next step would fill it again.
    auto kept_bytes = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
          "configuring the memory pool");

    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas), "starting");
    blas_.reset(blas);
    void* workspace = nullptr;
    check(cudaMalloc(&workspace, blas_workspace_bytes), "allocating cuBLAS's workspace");
    blas_workspace_.reset(workspace);
  }

  static Owned<cudaStream_t> new_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return Owned<cudaStream_t>(stream);
  }

  static cudaStream_t& capturing() {
    static thread_local cudaStream_t stream = nullptr;
    return stream;
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  /// Destructors cannot throw, so the next allocation reports their failures.
  void defer(cudaError_t status) noexcept {
    if (status != cudaSuccess) release_status_ = status;
  }

  int gpu_ = 0;
  Owned<cudaStream_t> stream_;
  Owned<cudaStream_t> capture_stream_;
  Owned<cudaMemPool_t> pool_;
  Owned<cublasHandle_t> blas_;
  Owned<void*> blas_workspace_;
  std::mutex blas_mutex_;
  std::mutex capture_mutex_;
  std::atomic<cudaError_t> release_status_ = cudaSuccess;
};

}  // namespace hrtfup::backend::cuda

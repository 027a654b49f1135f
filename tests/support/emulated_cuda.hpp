#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include <Eigen/Core>

#include <hrtfup/backend/cuda/dispatch.hpp>
#include <hrtfup/backend/host_memory.hpp>
#include <hrtfup/backend/tape.hpp>

/// The CUDA backend's own plans and kernels, on a stand-in for the GPU that is stricter than one.
namespace hrtfup::test {

class EmulatedDevice : public backend::HostMemory, public backend::Tape {
 public:
  /// Runs items and lanes from last to first. A kernel with a race then gives another result.
  static inline thread_local bool backwards = false;

  /// Fresh memory spoils any result that reads it.
  template <class T>
  static std::shared_ptr<T> allocate(Index count) {
    auto memory = HostMemory::allocate<T>(count);
    std::fill_n(memory.get(), count, std::numeric_limits<T>::quiet_NaN());
    return memory;
  }

  template <class Kernel>
  static void launch_threads(const char* operation, const Kernel& kernel) {
    launch<backend::cuda::Thread>(operation, kernel);
  }

  template <class Kernel>
  static void launch_warps(const char* operation, const Kernel& kernel) {
    launch<Warp>(operation, kernel);
  }

  /// cuBLAS's rules for the arguments of a strided batched product.
  template <class T>
  static void check_arguments(const backend::cuda::BlasCall<T>& call) {
    const auto& [m, n, k, a, b, c, beta, count] = call;
    require(m > 0 && n > 0 && k > 0 && count > 0, "cuBLAS: an empty product");
    require(a.leading >= (a.transposed ? k : m), "cuBLAS: lda is too small");
    require(b.leading >= (b.transposed ? n : k), "cuBLAS: ldb is too small");
    require(c.leading >= m && !c.transposed, "cuBLAS: ldc is too small");
    require(a.stride > 0 && b.stride > 0 && c.stride > 0, "cuBLAS: a batch stride is not positive");
    require(count == 1 || c.stride >= Index{c.leading} * (n - 1) + m ||
                (c.stride >= m && c.leading >= c.stride * (count - 1) + m),
            "cuBLAS: the results of a batch overlap");
  }

  template <class T>
  static void multiply(const backend::cuda::BlasCall<T>& call) {
    check_arguments(call);
    queue([call] { multiply_now(call); });
  }

 private:
  template <class Team, class Kernel>
  static void launch(const char* operation, const Kernel& kernel) {
    require(kernel.count() >= 1 && kernel.count() <= 0x7fff'ffff, operation,
            ": CUDA has no grid of ", kernel.count());
    queue([kernel] { in_turn(kernel.count(), [&](std::uint32_t item) { kernel(Team{}, item); }); });
  }

  /// What cuBLAS documents for a strided batched product.
  template <class T>
  static void multiply_now(const backend::cuda::BlasCall<T>& call) {
    const auto& [m, n, k, a, b, c, beta, count] = call;
    Eigen::ArrayXX<T> left(m, k);
    Eigen::ArrayX<T> sums(m);
    for (Index matrix = 0; matrix < count; ++matrix) {
      const auto at = [&](const backend::cuda::BlasMatrices<T>& x, Index row, Index column) -> T& {
        return x.data[matrix * x.stride +
                      (x.transposed ? row * x.leading + column : column * x.leading + row)];
      };
      for (Index i = 0; i < k; ++i) {
        for (Index row = 0; row < m; ++row) left(row, i) = at(a, row, i);
      }
      for (Index column = 0; column < n; ++column) {
        sums.setZero();
        for (Index i = 0; i < k; ++i) sums += left.col(i) * at(b, i, column);
        for (Index row = 0; row < m; ++row) {
          at(c, row, column) = beta == 0 ? sums[row] : sums[row] + beta * at(c, row, column);
        }
      }
    }
  }

  template <class Body>
  static void in_turn(std::uint32_t count, const Body& body) {
    const bool reverse = backwards;
    for (std::uint32_t turn = 0; turn < count; ++turn) body(reverse ? count - 1 - turn : turn);
  }

  struct Warp {
    static constexpr std::uint32_t size = backend::cuda::warp_threads;

    template <class Body>
    void each_lane(const Body& body) const {
      in_turn(size, body);
    }

    template <class Body>
    [[nodiscard]] auto fold(backend::Combine combine, const Body& body) const {
      std::array<decltype(body(0U)), size> lanes{};
      each_lane([&](std::uint32_t lane) { lanes[lane] = body(lane); });
      for (std::uint32_t lane = 1; lane < size; ++lane) {
        for (std::size_t each = 0; each < lanes[0].size(); ++each) {
          backend::cuda::write(combine, lanes[0][each], lanes[lane][each]);
        }
      }
      return lanes[0];
    }
  };
};

/// Its addresses are invalid on the host, like a GPU's, and it refuses the host's.
class EmulatedCuda {
 public:
  static constexpr std::string_view name = "emulated cuda";
  using Workspace = EmulatedDevice::Workspace;

  template <class T>
  static std::shared_ptr<T> allocate(Index count) {
    auto memory = Inner::allocate<T>(count);
    return {memory, std::bit_cast<T*>(std::bit_cast<std::uintptr_t>(memory.get()) | device_bit)};
  }

  template <class T>
  static void upload(T* memory, std::span<const T> host) {
    Inner::upload(inside(memory), host);
  }

  template <class T>
  static void download(std::span<T> host, const T* memory) {
    Inner::download(host, inside(memory));
  }

  static std::function<void()> record(const std::function<void()>& body) {
    return Inner::record(body);
  }

  template <class F, class T, std::size_t Outputs, std::size_t Inputs>
  static void map(backend::Combine combine, const F& f,
                  const std::array<backend::View<T>, Outputs>& outputs,
                  const std::array<backend::View<T>, Inputs>& inputs) {
    Inner::map(combine, AnyFunctor<T, Outputs, Inputs>(f), inside(outputs), inside(inputs));
  }

  template <class F, class T, std::size_t Inputs>
  static void map_rows(backend::Combine combine, const F& f, const backend::View<T>& out,
                       const std::array<backend::View<T>, Inputs>& inputs) {
    Inner::map_rows(combine, f, inside(out), inside(inputs));
  }

  template <class T>
  static void gemm_unfolded(backend::Combine combine, backend::Unfolded<T> c,
                            backend::Unfolded<T> a, backend::Unfolded<T> b) {
    for (auto* matrix : {&c, &a, &b}) matrix->view = inside(matrix->view);
    Inner::gemm_unfolded(combine, c, a, b);
  }

  template <class T>
  static void gemm(backend::Combine combine, const backend::View<T>& c, const backend::View<T>& a,
                   const backend::View<T>& b) {
    Inner::gemm(combine, inside(c), inside(a), inside(b));
  }

  template <class T>
  static void gather(backend::Combine combine, const backend::View<T>& out,
                     const backend::View<T>& in, backend::RowTable table) {
    Inner::gather(combine, inside(out), inside(in), {inside(table.sources), table.width});
  }

 private:
  using Inner = backend::cuda::Dispatch<EmulatedDevice>;
  static constexpr std::uintptr_t device_bit = std::uintptr_t{1} << 55U;

  /// With this, the kernels compile once for each number of operands and not for each functor. As
  /// on a GPU, the functor is copied byte for byte.
  template <class T, std::size_t Outputs, std::size_t Inputs>
  class AnyFunctor {
   public:
    template <class F>
    explicit AnyFunctor(const F& f)
        : call_([](const void* functor, const std::array<T, Inputs>& arguments) {
            return backend::as_outputs(std::apply(*static_cast<const F*>(functor), arguments));
          }) {
      static_assert(std::is_trivially_copyable_v<F> && sizeof(F) <= sizeof(bytes_));
      if constexpr (!std::is_empty_v<F>) std::memcpy(bytes_.data(), &f, sizeof(F));
    }

    template <class... Arguments>
    std::array<T, Outputs> operator()(Arguments... arguments) const {
      return call_(bytes_.data(), {arguments...});
    }

   private:
    alignas(double) std::array<std::byte, 32> bytes_{};
    std::array<T, Outputs> (*call_)(const void*, const std::array<T, Inputs>&);
  };

  template <class T>
  static T* inside(T* memory) {
    const auto address = std::bit_cast<std::uintptr_t>(memory);
    require((address & device_bit) != 0, "emulated CUDA: a kernel was given host memory");
    return std::bit_cast<T*>(address ^ device_bit);
  }

  template <class T>
  static backend::View<T> inside(const backend::View<T>& view) {
    return {inside(view.data), view.extent, view.stride};
  }

  template <class T, std::size_t Count>
  static std::array<backend::View<T>, Count> inside(std::array<backend::View<T>, Count> views) {
    for (auto& view : views) view = inside(view);
    return views;
  }
};

}  // namespace hrtfup::test

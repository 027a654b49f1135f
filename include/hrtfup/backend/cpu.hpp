#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/backend/cpu/gather.hpp>
#include <hrtfup/backend/cpu/gemm.hpp>
#include <hrtfup/backend/cpu/map.hpp>
#include <hrtfup/backend/host_memory.hpp>
#include <hrtfup/backend/recorder.hpp>
#include <hrtfup/backend/tape.hpp>

namespace hrtfup::backend {

namespace cpu {

struct Host : HostMemory, Tape {};

}  // namespace cpu

/// SIMD through xsimd and Eigen, and OpenMP threads where they are enabled.
/// It uses the vector instructions that the including program is compiled for.
class Cpu : public Recorder<cpu::Host> {
 public:
  static constexpr std::string_view name = "cpu";
  static constexpr Index panel_width = cpu::panel_width<float>;

  template <class F, class T, std::size_t Outputs, std::size_t Inputs>
  static void map(Combine combine, const F& f, const std::array<View<T>, Outputs>& outputs,
                  const std::array<View<T>, Inputs>& inputs) {
    std::array<View<T>, Outputs + Inputs> views;
    std::copy(inputs.begin(), inputs.end(),
              std::copy(outputs.begin(), outputs.end(), views.begin()));
    cpu::queue_map<T>(
        cpu::Mapping<T>::template of<Outputs>(combine, f, std::make_index_sequence<Inputs>()),
        views);
  }

  template <RowFunctor F, class T, std::size_t Inputs>
  static void map_rows(Combine combine, const F& f, const View<T>& out,
                       const std::array<View<T>, Inputs>& inputs) {
    queue([=] {
      cpu::share_out(out.extent[2], out.size(), [&](cpu::Span rows) {
        std::apply(
            [&](const auto&... in) {
              cpu::sweep_rows(combine, f, rows, out.extent[3], out.data, in.data...);
            },
            inputs);
      });
    });
  }

  template <class T>
  static void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
    queue([=] { cpu::gemm(combine, c, a, b); });
  }

  template <class T>
  static void gemm_unfolded(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                            const Unfolded<T>& b) {
    queue([product = cpu::cheapest_form(combine, c, a, b)] { cpu::share(product); });
  }

  template <class T>
  static void gemm_together(Combine combine, std::span<const Factors<T>> products) {
    queue([combine, own = std::vector(products.begin(), products.end())] {
      cpu::gemm<T>(combine, own);
    });
  }

  template <class T>
  static void gather(Combine combine, const View<T>& out, const View<T>& in, RowTable table) {
    queue([=] { cpu::gather(combine, out, in, table); });
  }
};

}  // namespace hrtfup::backend

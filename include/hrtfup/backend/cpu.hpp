#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/backend/cpu/gemm.hpp>
#include <hrtfup/backend/cpu/map.hpp>
#include <hrtfup/backend/host_memory.hpp>

namespace hrtfup::backend {

/// SIMD through xsimd and Eigen, and OpenMP threads where they are enabled.
/// It uses the vector instructions that the including program is compiled for.
class Cpu : public HostMemory {
 public:
  static constexpr std::string_view name = "cpu";
  static constexpr Index panel_width = cpu::panel_width<float>;

  template <class F, class T, std::size_t Outputs, std::size_t Inputs>
  static void map(Combine combine, const F& f, const std::array<View<T>, Outputs>& outputs,
                  const std::array<View<T>, Inputs>& inputs) {
    std::array<View<T>, Outputs + Inputs> views;
    std::copy(inputs.begin(), inputs.end(),
              std::copy(outputs.begin(), outputs.end(), views.begin()));
    cpu::map<T>(
        cpu::Mapping<T>::template of<Outputs>(combine, f, std::make_index_sequence<Inputs>()),
        views);
  }

  template <RowFunctor F, class T, std::size_t Inputs>
  static void map_rows(Combine combine, const F& f, const View<T>& out,
                       const std::array<View<T>, Inputs>& inputs) {
    cpu::share_out(out.extent[2], out.size(), [&](cpu::Span rows) {
      std::apply(
          [&](const auto&... in) {
            cpu::sweep_rows(combine, f, rows, out.extent[3], out.data, in.data...);
          },
          inputs);
    });
  }

  template <class T>
  static void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
    cpu::gemm(combine, c, a, b);
  }

  template <class T>
  static void gemm_unfolded(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                            const Unfolded<T>& b) {
    cpu::share(cpu::cheapest_form(combine, c, a, b));
  }

  template <class T>
  static void gemm_together(Combine combine, std::span<const Factors<T>> products) {
    cpu::gemm(combine, products);
  }

  template <class T>
  static void gather(Combine combine, const View<T>& out, const View<T>& in, RowTable table) {
    using Row = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
    const Index columns = out.extent[3];
    cpu::share_out(out.extent[0] * out.extent[1], out.size(), [&](cpu::Span planes) {
      for (Index plane = planes.begin; plane < planes.end(); ++plane) {
        const Index i = plane / out.extent[1];
        const Index j = plane % out.extent[1];
        for (Index row = 0; row < out.extent[2]; ++row) {
          Row sum(out.at(i, j, row), columns);
          if (combine == Combine::assign) std::fill_n(sum.data(), columns, T{0});
          for (Index k = 0; k < table.width; ++k) {
            const Index source = table.sources[row * table.width + k];
            if (source >= 0) sum += Row(in.at(i, j, source), columns);
          }
        }
      }
    });
  }
};

}  // namespace hrtfup::backend

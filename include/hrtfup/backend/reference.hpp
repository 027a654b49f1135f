#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/backend/host_memory.hpp>

namespace hrtfup::backend {

/// Plain scalar loops on one thread: the oracle that other backends are tested against.
class Reference : public HostMemory {
 public:
  static constexpr std::string_view name = "reference";

  template <class F, class T, std::size_t Outputs, std::size_t Inputs>
  static void map(Combine combine, const F& f, const std::array<View<T>, Outputs>& outputs,
                  const std::array<View<T>, Inputs>& inputs) {
    for_each(outputs[0].extent, [&](Index i, Index j, Index row, Index column) {
      const auto values = as_outputs(
          std::apply([&](const auto&... in) { return f(*in.at(i, j, row, column)...); }, inputs));
      for (std::size_t each = 0; each < Outputs; ++each) {
        write(combine, *outputs[each].at(i, j, row, column), values[each]);
      }
    });
  }

  template <RowFunctor F, class T, std::size_t Inputs>
  static void map_rows(Combine combine, const F& f, const View<T>& out,
                       const std::array<View<T>, Inputs>& inputs) {
    for (Index row = 0; row < out.extent[2]; ++row) {
      const auto each_element = [&](const auto& visit) {
        for (Index column = 0; column < out.extent[3]; ++column) {
          std::apply([&](const auto&... in) { visit(column, *in.at(0, 0, row, column)...); },
                     inputs);
        }
      };
      std::array<T, F::folds.size()> totals{};
      for_each_index<F::folds.size()>([&](auto fold) {
        T total = neutral<T>(F::folds[fold]);
        each_element([&](Index /*column*/, auto... x) {
          write(F::folds[fold], total, f.template term<decltype(fold)::value>(totals, x...));
        });
        totals[fold] = total;
      });
      each_element([&](Index column, auto... x) {
        write(combine, *out.at(0, 0, row, column), f(totals, x...));
      });
    }
  }

  template <class T>
  static void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
    for_each(c.extent, [&](Index i, Index j, Index row, Index column) {
      T sum = 0;
      for (Index k = 0; k < a.extent[3]; ++k) sum += *a.at(i, j, row, k) * *b.at(i, j, k, column);
      write(combine, *c.at(i, j, row, column), sum);
    });
  }

  template <class T>
  static void gemm_unfolded(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                            const Unfolded<T>& b) {
    for_each({1, 1, c.rows(), c.columns()}, [&](Index, Index, Index row, Index column) {
      T sum = 0;
      for (Index k = 0; k < a.columns(); ++k) {
        const T* const left = a.find(row, k);
        const T* const right = b.find(k, column);
        if (left != nullptr && right != nullptr) sum += *left * *right;
      }
      write(combine, *c.find(row, column), sum);
    });
  }

  template <class T>
  static void gather(Combine combine, const View<T>& out, const View<T>& in, RowTable table) {
    for_each(out.extent, [&](Index i, Index j, Index row, Index column) {
      T sum = 0;
      for (Index k = 0; k < table.width; ++k) {
        const Index source = table.sources[row * table.width + k];
        if (source >= 0) sum += *in.at(i, j, source, column);
      }
      write(combine, *out.at(i, j, row, column), sum);
    });
  }

 private:
  template <class Visit>
  static void for_each(const Axes& extent, const Visit& visit) {
    for (Index i = 0; i < extent[0]; ++i) {
      for (Index j = 0; j < extent[1]; ++j) {
        for (Index row = 0; row < extent[2]; ++row) {
          for (Index column = 0; column < extent[3]; ++column) visit(i, j, row, column);
        }
      }
    }
  }

  template <class T>
  static void write(Combine combine, T& target, T value) {
    switch (combine) {
      case Combine::assign: target = value; break;
      case Combine::add: target += value; break;
      case Combine::max: target = std::max(target, value); break;
    }
  }
};

}  // namespace hrtfup::backend

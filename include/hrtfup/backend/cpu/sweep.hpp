#pragma once

#include <array>
#include <utility>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/backend/cpu/simd.hpp>

/// The innermost loops of `Cpu::map` and `Cpu::map_rows`: the only code that is compiled anew for
/// each functor.
namespace hrtfup::backend::cpu {

/// Where an operand's batches lie: `inner` elements apart along a line, and lines `outer` apart.
template <class T>
struct Track {
  T* data;
  Index outer;
  Index inner;
};

/// Runs a functor over whole batches. `tracks` holds the outputs, then the inputs. Outputs that
/// stay in place along a line are folded in registers.
template <class F, class T, std::size_t Outputs, std::size_t... Input>
[[gnu::flatten]] void sweep(const void* functor, Combine combine, const Track<T>* tracks,
                            Index lines, Index length) {
  constexpr std::size_t count = Outputs + sizeof...(Input);
  const F f = *static_cast<const F*>(functor);  // a copy, which no store can change
  const bool folds = tracks[0].inner == 0 && combine != Combine::assign;
  std::array<Index, count> steps;
  for_each_index<count>([&](auto each) { steps[each] = tracks[each].inner; });
  for (Index line = 0; line < lines; ++line) {
    std::array<T*, count> at;
    for_each_index<count>(
        [&](auto each) { at[each] = tracks[each].data + line * tracks[each].outer; });
    std::array<Batch<T>, Outputs> totals;
    for_each_index<Outputs>([&](auto out) { totals[out] = Batch<T>(neutral<T>(combine)); });
    for (Index batch = 0; batch < length; ++batch) {
      // Not const, which would make GCC 12 keep it in memory.
      auto values = as_outputs(f(Batch<T>::load_unaligned(at[Outputs + Input])...));
      if (folds) {
        for_each_index<Outputs>(
            [&](auto out) { totals[out] = merge(combine, totals[out], values[out]); });
      } else {
        for_each_index<Outputs>([&](auto out) { store(combine, values[out], at[out]); });
      }
      for_each_index<count>([&](auto each) { at[each] += steps[each]; });
    }
    if (folds) for_each_index<Outputs>([&](auto out) { store(combine, totals[out], at[out]); });
  }
}

/// The last `count` elements of a row, and `filler` in the other lanes.
template <class T>
[[gnu::noinline]] Batch<T> load_end(const T* first, Index count, T filler) {
  std::array<T, lanes<T>> buffer;
  buffer.fill(filler);
  std::copy_n(first, count, buffer.begin());
  return Batch<T>::load_unaligned(buffer.data());
}

/// `Cpu::map_rows` on some rows. Each is read once for each fold, and then still in the cache.
template <class F, class T, class... Inputs>
[[gnu::flatten]] void sweep_rows(Combine combine, const F f, Span rows, Index columns, T* out,
                                 const Inputs*... inputs) {
  for (Index row = rows.begin; row < rows.end(); ++row) {
    const auto each_batch = [&](const auto& visit) {
      for (Index column = 0; column < columns; column += lanes<T>) {
        const Index at = row * columns + column;
        const Index count = columns - column;
        visit(at, count,
              count >= lanes<T> ? Batch<T>::load_unaligned(inputs + at)
                                : load_end(inputs + at, count, inputs[at])...);
      }
    };
    std::array<Batch<T>, F::folds.size()> totals{};
    for_each_index<F::folds.size()>([&](auto fold) {
      constexpr Combine folding = F::folds[decltype(fold)::value];
      Batch<T> total(neutral<T>(folding));
      each_batch([&](Index /*at*/, Index count, auto... x) {
        Batch<T> terms = f.template term<decltype(fold)::value>(totals, x...);
        if (count < lanes<T>) {
          std::array<T, lanes<T>> buffer;
          terms.store_unaligned(buffer.data());
          terms = load_end(buffer.data(), count, neutral<T>(folding));
        }
        total = merge(folding, total, terms);
      });
      totals[fold] = Batch<T>(fold_lanes(folding, total));
    });
    each_batch([&](Index at, Index count, auto... x) {
      store(combine, f(totals, x...), out + at, count);
    });
  }
}

}  // namespace hrtfup::backend::cpu

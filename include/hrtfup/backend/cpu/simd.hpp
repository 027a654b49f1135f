#pragma once

#include <algorithm>
#include <array>

#include <hrtfup/backend/view.hpp>
#include <hrtfup/base/simd_batch.hpp>

/// What all of the CPU's kernels do with a SIMD batch.
namespace hrtfup::backend::cpu {

template <class T>
using Batch = SimdBatch<T>;

template <class T>
inline constexpr Index lanes = Batch<T>::size;

inline constexpr bool has_32_registers = sizeof(Batch<float>) >= 64 || XSIMD_WITH_NEON64;

/// Positions `begin` to `begin + size` of a longer run.
struct Span {
  Index begin;
  Index size;

  [[nodiscard]] Index end() const { return begin + size; }

  /// Up to `most` positions from `from` on.
  [[nodiscard]] Span piece(Index from, Index most) const {
    return {from, std::min(most, end() - from)};
  }
};

constexpr Index groups_of(Index group, Index count) { return (count + group - 1) / group; }

template <class V>
[[gnu::always_inline]] inline V merge(Combine combine, V old, V value) {
  using std::max;
  return combine == Combine::max ? max(old, value) : old + value;
}

template <class T>
[[gnu::always_inline]] inline void store(Combine combine, Batch<T> values, T* target) {
  if (combine != Combine::assign) values = merge(combine, Batch<T>::load_unaligned(target), values);
  values.store_unaligned(target);
}

/// On the bare registers, since Clang fuses only within one expression, and xsimd 8's `fma` is not
/// fused for AVX-512.
template <class T>
[[gnu::always_inline]] inline void multiply_add(Batch<T>& sum, T factor, Batch<T> values) {
  sum.data += Batch<T>(factor).data * values.data;
}

/// Into a register. With few left, GCC would read the batch anew for each use, which is slower.
template <class T>
[[gnu::always_inline]] inline Batch<T> load_once(const T* first) {
  auto batch = Batch<T>::load_unaligned(first);
#if XSIMD_WITH_AVX
  asm("" : "+v"(batch.data));
#endif
  return batch;
}

/// target[i · stride] ∘= values[i].
template <class T>
[[gnu::noinline]] void scatter(Combine combine, const T* values, Index count, T* target,
                               Index stride) {
  if (combine == Combine::assign) {
    for (Index i = 0; i < count; ++i) target[i * stride] = values[i];
  } else {
    for (Index i = 0; i < count; ++i) {
      target[i * stride] = merge(combine, target[i * stride], values[i]);
    }
  }
}

/// Stores only the first `count` lanes.
template <class T>
[[gnu::always_inline]] inline void store(Combine combine, Batch<T> values, T* target, Index count) {
  if (count >= lanes<T>) {
    store(combine, values, target);
  } else {
    std::array<T, lanes<T>> buffer;
    values.store_unaligned(buffer.data());
    scatter(combine, buffer.data(), count, target, 1);
  }
}

/// Leaves the lanes before `first` as they are.
template <class T>
[[gnu::always_inline]] inline void store_from(Index first, Combine combine, Batch<T> values,
                                              T* target) {
  static constexpr std::array<T, 16> numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  static_assert(lanes<T> <= numbers.size());
  const auto old = Batch<T>::load_unaligned(target);
  if (combine != Combine::assign) values = merge(combine, old, values);
  const auto stays = Batch<T>::load_unaligned(numbers.data()) < Batch<T>(static_cast<T>(first));
  xsimd::select(stays, old, values).store_unaligned(target);
}

/// The sum or the maximum of all lanes.
template <class T>
T fold_lanes(Combine combine, Batch<T> values) {
  if (combine != Combine::max) return xsimd::hadd(values);
  std::array<T, lanes<T>> each;
  values.store_unaligned(each.data());
  return *std::max_element(each.begin(), each.end());
}

}  // namespace hrtfup::backend::cpu

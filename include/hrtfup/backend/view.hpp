#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <hrtfup/base/index.hpp>

/// Marks element-wise maths, which host and device code share.
#ifdef __CUDACC__
#define HRTFUP_ELEMENT __host__ __device__ __forceinline__
#else
#define HRTFUP_ELEMENT inline
#endif

namespace hrtfup::backend {

inline constexpr int max_rank = 4;

/// One value per axis, outermost first. Lower ranks are padded in front with extents of 1.
using Axes = std::array<Index, max_rank>;

/// How a kernel's result meets what the output already holds.
enum class Combine : std::uint8_t { assign, add, max };

/// The value that `combine` ignores.
template <class T>
HRTFUP_ELEMENT constexpr T neutral(Combine combine) {
  return combine == Combine::max ? -std::numeric_limits<T>::infinity() : T{0};
}

template <class Body, std::size_t... Each>
[[gnu::always_inline, gnu::flatten]] inline void for_each_index(
    const Body& body, std::index_sequence<Each...> /*all*/) {
  (body(std::integral_constant<std::size_t, Each>()), ...);
}

/// Calls `body` with each index below `Count` as a constant. Arrays that are indexed only so stay
/// in registers, if all is inlined; Clang's `flatten` reaches only one call deep.
template <std::size_t Count, class Body>
[[gnu::always_inline]] inline void for_each_index(const Body& body) {
  for_each_index(body, std::make_index_sequence<Count>());
}

/// A strided window on a backend's memory. Only that backend may follow `data`.
template <class T>
struct View {
  T* data;
  Axes extent;
  Axes stride;  ///< In elements. Zero repeats one element along the axis.

  static constexpr View dense(T* data, const Axes& extent) {
    return {data, extent, {extent[1] * extent[2] * extent[3], extent[2] * extent[3], extent[3], 1}};
  }

  [[nodiscard]] constexpr Index size() const {
    return extent[0] * extent[1] * extent[2] * extent[3];
  }

  [[nodiscard]] constexpr T* at(Index i, Index j, Index row = 0, Index column = 0) const {
    return data + i * stride[0] + j * stride[1] + row * stride[2] + column * stride[3];
  }

  /// Repeats each axis of extent 1 up to `target`.
  [[nodiscard]] constexpr View broadcast(const Axes& target) const {
    View result{data, target, stride};
    for (int axis = 0; axis < max_rank; ++axis) {
      if (extent[axis] == 1) result.stride[axis] = 0;
    }
    return result;
  }

  [[nodiscard]] constexpr View sliced(int axis, Index begin, Index count) const {
    View result{data + begin * stride[axis], extent, stride};
    result.extent[axis] = count;
    return result;
  }

  /// Every `step`th position, from `begin` on.
  [[nodiscard]] constexpr View stepped(int axis, Index begin, Index step) const {
    View result = sliced(axis, begin, (extent[axis] - begin + step - 1) / step);
    result.stride[axis] *= step;
    return result;
  }

  [[nodiscard]] constexpr View reversed(int axis) const {
    View result = sliced(axis, extent[axis] - 1, extent[axis]);
    result.stride[axis] = -stride[axis];
    return result;
  }

  [[nodiscard]] constexpr View swapped(int first, int second) const {
    View result = *this;
    std::swap(result.extent[first], result.extent[second]);
    std::swap(result.stride[first], result.stride[second]);
    return result;
  }

  [[nodiscard]] constexpr View transposed() const { return swapped(2, 3); }
};

/// For each output row of a gather, the `width` input rows to sum. A negative entry is skipped.
struct RowTable {
  const std::int32_t* sources;
  Index width;
};

}  // namespace hrtfup::backend

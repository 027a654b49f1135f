#pragma once

#include <optional>

#include <hrtfup/backend/view.hpp>

namespace hrtfup::backend {

/// A view read as one matrix: axes 0 and 1 number the rows, and axes 2 and 3 the columns. Its
/// elements may overlap, and some may be zeros that are not stored. So a convolution's input is a
/// matrix of [batch · position, tap · channel] without being copied.
template <class T>
struct Unfolded {
  /// The element at `index` is padding unless 0 ≤ first + Σ index · step < length.
  struct Bounds {
    Index first = 0;
    Axes step{};
    Index length = 1;
  };

  View<T> view;
  Index offset = 0;  ///< From `view.data` to the first element, which may be padding.
  Bounds bounds{};

  /// The last two axes of a view, at (i, j) on the others.
  static constexpr Unfolded plane(const View<T>& whole, Index i = 0, Index j = 0) {
    return {{whole.at(i, j),
             {1, whole.extent[2], 1, whole.extent[3]},
             {0, whole.stride[2], 0, whole.stride[3]}}};
  }

  /// The matrices of a view: those along axis 1 one below the other, and along axis 0 side by side.
  static constexpr Unfolded stack(const View<T>& whole) {
    const auto& [data, extent, stride] = whole;
    return {{data,
             {extent[1], extent[2], extent[0], extent[3]},
             {stride[1], stride[2], extent[0] > 1 ? stride[0] : 0, stride[3]}}};
  }

  [[nodiscard]] constexpr Index rows() const { return view.extent[0] * view.extent[1]; }
  [[nodiscard]] constexpr Index columns() const { return view.extent[2] * view.extent[3]; }

  [[nodiscard]] constexpr Unfolded transposed() const {
    const Axes& step = bounds.step;
    return {view.swapped(0, 2).swapped(1, 3),
            offset,
            {bounds.first, {step[2], step[3], step[0], step[1]}, bounds.length}};
  }

  /// `count` positions along an axis, from `begin` on and `step` apart.
  [[nodiscard]] constexpr Unfolded part(int axis, Index begin, Index count, Index step = 1) const {
    Unfolded result = *this;
    result.offset += begin * view.stride[axis];
    result.bounds.first += begin * bounds.step[axis];
    result.view.extent[axis] = count;
    result.view.stride[axis] *= step;
    result.bounds.step[axis] *= step;
    return result;
  }

  /// Whether neighbours in memory lie in one column, not in one row.
  [[nodiscard]] constexpr bool by_columns() const {
    const auto runs_along = [&](int axis) {
      return view.stride[axis] == 1 && bounds.step[axis] == 0;
    };
    return runs_along(1) && (!runs_along(3) || view.extent[3] == 1);
  }

  /// The same elements as the last two axes of a view, if all are stored and evenly spaced.
  [[nodiscard]] constexpr std::optional<View<T>> as_matrix() const {
    const auto& [data, extent, stride] = view;
    Index lowest = bounds.first;
    Index highest = bounds.first;
    for (int axis = 0; axis < max_rank; ++axis) {
      (bounds.step[axis] < 0 ? lowest : highest) += (extent[axis] - 1) * bounds.step[axis];
    }
    if (lowest < 0 || highest >= bounds.length) return std::nullopt;
    View<T> matrix{data + offset, {1, 1, rows(), columns()}, {}};
    for (const int outer : {0, 2}) {
      const int inner = outer + 1;
      if (extent[outer] > 1 && extent[inner] > 1 &&
          stride[outer] != extent[inner] * stride[inner]) {
        return std::nullopt;
      }
      matrix.stride[2 + outer / 2] =
          stride[extent[inner] == 1 && extent[outer] > 1 ? outer : inner];
    }
    return matrix;
  }

  /// Null for padding.
  [[nodiscard]] constexpr T* find(const Axes& index) const {
    const auto along = [&](const Axes& step) {
      return index[0] * step[0] + index[1] * step[1] + index[2] * step[2] + index[3] * step[3];
    };
    const Index place = bounds.first + along(bounds.step);
    return place >= 0 && place < bounds.length ? view.data + (offset + along(view.stride))
                                               : nullptr;
  }

  [[nodiscard]] constexpr T* find(Index row, Index column) const {
    const Axes& extent = view.extent;
    return find({row / extent[1], row % extent[1], column / extent[3], column % extent[3]});
  }
};

/// c ∘= a·b.
template <class T>
struct Factors {
  Unfolded<T> c;
  Unfolded<T> a;
  Unfolded<T> b;
};

}  // namespace hrtfup::backend

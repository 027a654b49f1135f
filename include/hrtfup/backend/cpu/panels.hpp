#pragma once

#include <optional>

#include <hrtfup/backend/cpu/simd.hpp>
#include <hrtfup/backend/unfolded.hpp>

/// A right operand that already lies as the kernel reads it: in panels of a few columns, each of
/// which is one run of memory. It needs no packing, and streams in at the memory's full speed.
namespace hrtfup::backend::cpu {

template <class T>
inline constexpr Index panel_width = 2 * lanes<T>;

template <class T>
bool lies_in_panels(const Unfolded<T>& b) {
  const auto& [data, extent, stride] = b.view;
  return extent[2] > 1 && extent[3] == panel_width<T> && stride[1] == extent[3] && stride[3] == 1 &&
         b.bounds.step == Axes{};
}

/// Whether the way through its memory leads along whole rows.
template <class T>
bool lies_in_rows(const Unfolded<T>& b) {
  return !b.by_columns() && !lies_in_panels(b);
}

/// Its columns are best split at multiples of this.
template <class T>
Index column_group(const Unfolded<T>& b) {
  return lies_in_panels(b) ? panel_width<T> : lanes<T>;
}

/// Whether these rows are the same distance apart.
template <class T>
bool is_evenly_spaced(const Unfolded<T>& b, Span rows) {
  const auto& [data, extent, stride] = b.view;
  return stride[0] == extent[1] * stride[1] ||
         rows.begin / extent[1] == (rows.end() - 1) / extent[1];
}

/// A block of whole panels, with a row for each panel's run. Nothing for any other block.
template <class T>
std::optional<View<T>> panel_runs(const Unfolded<T>& b, Span depth, Span columns) {
  constexpr Index width = panel_width<T>;
  if (!lies_in_panels(b) || !is_evenly_spaced(b, depth) || columns.begin % width != 0 ||
      columns.size % width != 0) {
    return std::nullopt;
  }
  return View<T>{b.find(depth.begin, columns.begin),
                 {1, 1, columns.size / width, depth.size * width},
                 {0, 0, b.view.stride[2], 1}};
}

}  // namespace hrtfup::backend::cpu

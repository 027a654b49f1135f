#pragma once

#include <hrtfup/backend/cpu/simd.hpp>
#include <hrtfup/base/parallel.hpp>

/// Gives each thread a span of a kernel's loop.
namespace hrtfup::backend::cpu {

/// Below this many elements, waking a second thread costs more than it saves.
inline constexpr Index min_parallel_elements = 1 << 13;

/// The part of `total` that a chunk of its groups covers.
inline Span span_of(Chunk groups, Index total, Index group) {
  return Span{0, total}.piece(groups.begin * group, groups.size() * group);
}

/// Calls `body(thread, Span)` on parts of `total`, which all but the last are multiples of `group`.
template <class Body>
void share_groups(Index total, Index group, const Body& body) {
  parallel_kernel(groups_of(group, total),
                  [&](Chunk chunk) { body(chunk.number, span_of(chunk, total, group)); });
}

/// Calls `body(Span)` on parts of `items`, in parallel if their `elements` are worth it.
template <class Body>
void share_out(Index items, Index elements, const Body& body) {
  if (elements < min_parallel_elements) {
    body(Span{0, items});
  } else {
    share_groups(items, 1, [&](Index /*thread*/, Span part) { body(part); });
  }
}

}  // namespace hrtfup::backend::cpu

#pragma once

#include <hrtfup/backend/cpu/simd.hpp>
#include <hrtfup/base/parallel.hpp>

/// Gives each thread a span of a kernel's loop.
namespace hrtfup::backend::cpu {

/// Below this many elements, waking a second thread costs more than it saves.
inline constexpr Index min_parallel_elements = 1 << 13;

/// Calls `body(Span)` on each thread's part of `items`.
template <class Body>
void share_out(Index items, const Body& body) {
  parallel_kernel(items, [&](Chunk chunk) { body(Span{chunk.begin, chunk.size()}); });
}

/// The same, if their `elements` are worth more than one thread.
template <class Body>
void share_out(Index items, Index elements, const Body& body) {
  if (elements < min_parallel_elements) {
    body(Span{0, items});
  } else {
    share_out(items, body);
  }
}

}  // namespace hrtfup::backend::cpu

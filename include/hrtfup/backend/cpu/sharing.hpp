#pragma once

#include <hrtfup/backend/cpu/simd.hpp>
#include <hrtfup/base/handover.hpp>

/// Gives each thread a span of a kernel's loop.
namespace hrtfup::backend::cpu {

/// Below this many elements, waking a second thread costs more than it saves.
inline constexpr Index min_parallel_elements = 1 << 13;

/// About this many elements repay taking a piece of another thread's share.
inline constexpr Index piece_elements = 1 << 15;

/// Calls `body(Span)` on parts of `items`, in parallel if their `elements` are worth it. The parts
/// depend on the thread count alone, so results repeat.
template <class Body>
void share_out(Index items, Index elements, const Body& body) {
  const Index threads = chunk_count(items);
  if (elements < min_parallel_elements || threads <= 1) {
    body(Span{0, items});
    return;
  }
  const Index per_thread = std::min({elements / piece_elements, items, 16 * threads}) / threads;
  if (per_thread <= 1) {
    parallel_kernel(items, [&](Chunk chunk) { body(Span{chunk.begin, chunk.size()}); });
    return;
  }
  parallel_pieces(per_thread * threads, [&](Index piece) {
    const Chunk chunk = Chunk::of(items, per_thread * threads, piece);
    body(Span{chunk.begin, chunk.size()});
  });
}

}  // namespace hrtfup::backend::cpu

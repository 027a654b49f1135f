#pragma once

#include <algorithm>
#include <cstdint>

#include <hrtfup/backend/cuda/kernels.hpp>

namespace hrtfup::backend::cuda {

/// Divides a map's extent into results and terms, and shares them among teams. It depends on the
/// shape alone, so every GPU adds in the same order.
struct ReductionPlan {
  /// A lane takes this many terms before another team is called on.
  static constexpr std::uint32_t terms_per_lane = 16;
  /// Enough to occupy the largest GPUs.
  static constexpr std::uint32_t wanted_threads = 1U << 18U;

  Axes results{1, 1, 1, 1};
  Axes terms{1, 1, 1, 1};
  int term_axis = -1;  ///< The innermost that is reduced; −1 if none is.
  bool by_warps = false;
  std::uint32_t parts = 1;  ///< Teams for each result.

  /// The outputs are reduced along the axes where their stride is 0.
  ReductionPlan(const Axes& extent, const Axes& out_stride) {
    int innermost = 0;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (extent[axis] == 1) continue;
      (out_stride[axis] == 0 ? terms : results)[axis] = extent[axis];
      if (out_stride[axis] == 0) term_axis = axis;
      innermost = axis;
    }
    if (!reduces()) return;
    // Neighbouring threads read neighbouring memory: the terms of one result where those run along
    // the rows, else the same term of several results. In a small map, launches cost more than
    // that.
    by_warps = count(terms) >= warp_threads / 2 &&
               (term_axis == innermost || count(extent) <= wanted_threads);
    const std::uint32_t lanes = by_warps ? warp_threads : 1;
    parts = std::min(ceil_div(count(terms), lanes * terms_per_lane),
                     std::max(1U, wanted_threads / lanes / count(results)));
  }

  [[nodiscard]] bool reduces() const { return term_axis >= 0; }

  static std::uint32_t count(const Axes& extent) {
    const Index size = extent[0] * extent[1] * extent[2] * extent[3];
    check_elements(size);
    return static_cast<std::uint32_t>(size);
  }
};

}  // namespace hrtfup::backend::cuda

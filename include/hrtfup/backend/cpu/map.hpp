#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include <hrtfup/backend/cpu/map_plane.hpp>
#include <hrtfup/backend/cpu/sharing.hpp>
#include <hrtfup/backend/tape.hpp>

/// Plans the loops of `Cpu::map` and shares them among threads.
namespace hrtfup::backend::cpu {

/// The outputs, then the inputs, all of one extent.
template <class T>
using Operands = std::span<const View<T>>;

/// Joins axes that are adjacent in memory in every operand, so that rows get long.
template <class T>
void lengthen_rows(std::span<View<T>> views) {
  int inner = max_rank - 1;
  for (int outer = inner - 1; outer >= 0; --outer) {
    if (views[0].extent[outer] == 1) continue;
    const bool adjacent = std::all_of(views.begin(), views.end(), [&](const View<T>& view) {
      return view.stride[outer] == view.stride[inner] * view.extent[inner];
    });
    if (!adjacent && views[0].extent[inner] > 1) --inner;
    for (View<T>& view : views) {
      if (adjacent) {
        view.extent[inner] *= std::exchange(view.extent[outer], 1);
      } else {
        view = view.swapped(outer, inner);
      }
    }
  }
  for (const int axis : {3, 2}) {  // a very short axis changes places with the next one out
    if (views[0].extent[axis] >= 4 || views[0].extent[axis - 1] <= views[0].extent[axis]) continue;
    for (View<T>& view : views) view = view.swapped(axis - 1, axis);
  }
}

template <class T>
void map_serial(const Mapping<T>& mapping, Operands<T> views) {
  PlaneMapper<T> mapper(mapping, views);
  for (Index i = 0; i < views[0].extent[0]; ++i) {
    for (Index j = 0; j < views[0].extent[1]; ++j) mapper.map(i, j);
  }
}

template <class T>
std::array<View<T>, max_operands> sliced(Operands<T> views, int axis, Span span) {
  std::array<View<T>, max_operands> part;
  for (std::size_t each = 0; each < views.size(); ++each) {
    part[each] = views[each].sliced(axis, span.begin, span.size);
  }
  return part;
}

/// Where threads split an axis that is being reduced, all but the first fill copies of the outputs,
/// which are merged in a fixed order.
template <class T>
void reduce_parallel(const Mapping<T>& mapping, Operands<T> views, int axis) {
  const Index length = views[0].extent[axis];
  View<T> results = views[0];
  for (int each = 0; each < max_rank; ++each) {
    if (results.stride[each] == 0) results.extent[each] = 1;
  }
  const Index copy_count = chunk_count(length) - 1;
  std::vector<std::vector<T>> copies(copy_count);
  const auto copy_of = [&](Index copy, std::size_t out) {
    return View<T>::dense(copies[copy].data() + out * results.size(), results.extent);
  };
  parallel_kernel(length, [&](Chunk chunk) {
    auto part = sliced(views, axis, {chunk.begin, chunk.size()});
    if (chunk.number > 0) {
      copies[chunk.number - 1].assign(mapping.outputs * results.size(),
                                      neutral<T>(mapping.combine));
      for (std::size_t out = 0; out < mapping.outputs; ++out) {
        part[out] = copy_of(chunk.number - 1, out).broadcast(part[out].extent);
      }
    }
    map_serial(mapping, Operands<T>(part.data(), views.size()));
  });
  const Identity identity;
  const auto merging =
      Mapping<T>::template of<1>(mapping.combine, identity, std::index_sequence<0>());
  for (Index copy = 0; copy < copy_count; ++copy) {
    for (std::size_t out = 0; out < mapping.outputs; ++out) {
      std::array pair{View<T>{views[out].data, results.extent, views[out].stride},
                      copy_of(copy, out)};
      map_serial<T>(merging, pair);
    }
  }
}

template <class T>
void share_map(const Mapping<T>& mapping, Operands<T> views) {
  const View<T>& out = views[0];
  if (out.size() < min_parallel_elements || thread_count() == 1) {
    map_serial(mapping, views);
    return;
  }
  int axis = 0;  // the outermost that splits about evenly
  while (axis < max_rank - 1 && out.extent[axis] % thread_count() != 0 && out.extent[axis] < 16) {
    ++axis;
  }
  if (out.stride[axis] == 0) {
    reduce_parallel(mapping, views, axis);
    return;
  }
  const Span whole{0, out.extent[axis]};
  const Index group = axis == max_rank - 1 ? lanes<T> : 1;
  share_out(groups_of(group, whole.size), out.size(), [&](Span groups) {
    auto part = sliced(views, axis, whole.piece(groups.begin * group, groups.size * group));
    map_serial(mapping, Operands<T>(part.data(), views.size()));
  });
}

template <class T>
void queue_map(const Mapping<T>& mapping, std::span<View<T>> views) {
  lengthen_rows(views);
  std::array<View<T>, max_operands> own{};
  std::copy(views.begin(), views.end(), own.begin());
  Tape::queue([mapping, count = views.size(), own] { share_map<T>(mapping, {own.data(), count}); });
}

}  // namespace hrtfup::backend::cpu

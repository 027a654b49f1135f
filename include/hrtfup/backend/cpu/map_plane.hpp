#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <hrtfup/backend/cpu/sweep.hpp>

/// Feeds the last two axes of a map to its functor, which takes whole batches only. Dense rows are
/// read where they lie. The results at row ends, strided rows and values that a row shares pass
/// through buffers.
namespace hrtfup::backend::cpu {

inline constexpr std::size_t max_operands = 12;

/// A copy of a functor with its type erased, so that all else in a map is compiled once.
template <class T>
struct Mapping {
  template <std::size_t Outputs, class F, std::size_t... Input>
  static Mapping of(Combine combine, const F& f, std::index_sequence<Input...> /*inputs*/) {
    static_assert(Outputs + sizeof...(Input) <= max_operands);
    static_assert(std::is_trivially_copyable_v<F> && sizeof(F) <= sizeof(functor));
    Mapping mapping{combine, Outputs, {}, sweep<F, T, Outputs, Input...>};
    ::new (mapping.functor.data()) F(f);
    return mapping;
  }

  Combine combine;
  std::size_t outputs;
  alignas(std::max_align_t) std::array<std::byte, 64> functor;
  void (*run)(const void*, Combine, const Track<T>*, Index, Index);
};

template <class T>
class PlaneMapper {
 public:
  /// `views` holds the outputs, then the inputs.
  PlaneMapper(const Mapping<T>& mapping, std::span<const View<T>> views)
      : mapping_(mapping), views_(views) {}

  void map(Index i, Index j) {
    const View<T>& out = views_[0];
    const bool strided = std::ranges::any_of(
        views_, [](const View<T>& view) { return view.stride[3] != 0 && view.stride[3] != 1; });
    const Index batches = strided ? 0 : out.extent[3] / lanes<T>;
    const Span rows{0, out.extent[2]};
    const Span rest{batches * lanes<T>, out.extent[3] - batches * lanes<T>};
    for (Index row = 0; row < rows.size; row += block_rows) {
      const Index count = rows.piece(row, block_rows).size;
      if (batches > 0) {
        map_batches({i, j, row, 0}, count, batches);
        if (rest.size > 0) map_row_ends({i, j, row, rest.end() - lanes<T>}, count, rest.size);
      } else {
        for (Index column = 0; column < rest.size; column += lanes<T>) {
          map_buffered({i, j, row, column}, count, rest.piece(column, lanes<T>).size);
        }
      }
    }
  }

 private:
  static constexpr Index block_rows = 32;

  [[nodiscard]] T* start(std::size_t operand, const Axes& at) const {
    return views_[operand].at(at[0], at[1], at[2], at[3]);
  }

  /// Repeats over a batch each value that a row shares.
  Track<T> spread(std::size_t operand, const Axes& at, Index rows) {
    const Index stride = views_[operand].stride[2];
    const T* const values = start(operand, at);
    T* const buffer = buffers_[operand].data();
    for (Index row = 0; row < (stride == 0 ? 1 : rows); ++row) {
      Batch<T>(values[row * stride]).store_aligned(buffer + row * lanes<T>);
    }
    return {buffer, stride == 0 ? 0 : lanes<T>, 0};
  }

  void map_batches(const Axes& at, Index rows, Index batches) {
    const auto& [combine, outputs, functor, run] = mapping_;
    const bool folds_rows = views_[0].stride[3] == 0;
    for (std::size_t each = 0; each < views_.size(); ++each) {
      if (views_[each].stride[3] == 1) {
        tracks_[each] = {start(each, at), views_[each].stride[2], lanes<T>};
      } else if (each < outputs) {
        std::fill_n(buffers_[each].data(), rows * lanes<T>, neutral<T>(combine));
        tracks_[each] = {buffers_[each].data(), lanes<T>, 0};
      } else {
        tracks_[each] = spread(each, at, rows);
      }
    }
    // Lines run down the columns where those are summed, or where rows are very short.
    if (!folds_rows && rows > 1 && (views_[0].stride[2] == 0 || batches <= 2)) {
      for (std::size_t each = 0; each < views_.size(); ++each) {
        std::swap(tracks_[each].outer, tracks_[each].inner);
      }
      run(functor.data(), combine, tracks_.data(), batches, rows);
    } else {
      run(functor.data(), combine, tracks_.data(), rows, batches);
    }
    for (std::size_t out = 0; folds_rows && out < outputs; ++out) {
      for (Index row = 0; row < rows; ++row) {
        T& total = start(out, at)[row * views_[out].stride[2]];
        const auto parts = Batch<T>::load_aligned(buffers_[out].data() + row * lanes<T>);
        total = merge(combine, total, fold_lanes(combine, parts));
      }
    }
  }

  /// Reads each row's last batch where it lies. All but its last `columns` lanes are done already.
  void map_row_ends(const Axes& at, Index rows, Index columns) {
    for (std::size_t each = mapping_.outputs; each < views_.size(); ++each) {
      const Axes& stride = views_[each].stride;
      tracks_[each] =
          stride[3] == 1 ? Track<T>{start(each, at), stride[2], 0} : spread(each, at, rows);
    }
    run_on_buffers(at, rows, {lanes<T> - columns, columns});
  }

  /// At most one batch of each row.
  void map_buffered(const Axes& at, Index rows, Index columns) {
    for (std::size_t each = mapping_.outputs; each < views_.size(); ++each) {
      const Axes& stride = views_[each].stride;
      tracks_[each] = spread(each, at, rows);  // so spare lanes hold a harmless value
      const T* const source = start(each, at);
      for (Index row = 0; stride[3] != 0 && row < (stride[2] == 0 ? 1 : rows); ++row) {
        for (Index column = 1; column < columns; ++column) {
          buffers_[each][row * lanes<T> + column] = source[row * stride[2] + column * stride[3]];
        }
      }
    }
    run_on_buffers(at, rows, {0, columns});
  }

  /// Runs on one batch of each row of the inputs' tracks, and keeps only the lanes that are `used`.
  void run_on_buffers(const Axes& at, Index rows, Span used) {
    for (std::size_t each = 0; each < views_.size(); ++each) {
      if (each < mapping_.outputs) tracks_[each] = {buffers_[each].data(), lanes<T>, 0};
      std::swap(tracks_[each].outer, tracks_[each].inner);
    }
    mapping_.run(mapping_.functor.data(), Combine::assign, tracks_.data(), 1, rows);
    for (std::size_t out = 0; out < mapping_.outputs; ++out) {
      const Axes& stride = views_[out].stride;
      const T* values = buffers_[out].data();
      T* const first = start(out, at);
      for (Index row = 0; row < rows; ++row, values += lanes<T>) {
        T* const target = first + row * stride[2];
        if (stride[3] == 1 && used.end() == lanes<T>) {
          store_from(used.begin, mapping_.combine, Batch<T>::load_aligned(values), target);
        } else {
          scatter(mapping_.combine, values + used.begin, used.size, target + used.begin * stride[3],
                  stride[3]);
        }
      }
    }
  }

  alignas(64) std::array<std::array<T, block_rows * lanes<T>>, max_operands> buffers_;
  Mapping<T> mapping_;
  std::span<const View<T>> views_;
  std::array<Track<T>, max_operands> tracks_;
};

}  // namespace hrtfup::backend::cpu

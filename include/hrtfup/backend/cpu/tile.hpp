#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include <hrtfup/backend/cpu/lookahead.hpp>

/// The innermost loops of a product, in which a tile of the result stays in registers.
namespace hrtfup::backend::cpu {

inline constexpr bool has_32_registers = sizeof(Batch<float>) >= 64 || XSIMD_WITH_NEON64;

/// A tile fills 24 registers of 32, or 12 of 16.
inline constexpr Index tile_rows = has_32_registers ? 8 : 4;

/// How the left operand is packed, and with that how a tile is summed.
enum class Form : std::uint8_t {
  plain,   ///< By rows.
  turned,  ///< By columns, as it lies in memory.
  /// By rows, each of which starts with the second half of the one before: the windows of a
  /// convolution, as far as twice its stride. Winograd's F(2, 2) then takes the rows [a b] and
  /// [b c], times weights [u; v], in three products where the plain form needs four:
  /// (a − b)u + b(u + v), and b(u + v) + (c − b)v. The packed rows hold [a − b, b] and [b, c − b].
  paired
};

constexpr Index tile_batches(Form form) { return form == Form::paired ? 2 : 3; }

/// The packed rows of the left operand that are at hand. Their pitch is no power of two, which
/// would put them all into one set of the cache.
template <class T>
struct Slab {
  static constexpr Index depth = 2048 / sizeof(T);
  static constexpr Index pitch = depth + lanes<T>;
  static constexpr Index turned_rows = 64;

  alignas(64) std::array<T, turned_rows * pitch> values{};
};

/// Some columns of the right operand, whose rows are `step` apart.
template <class T>
struct Panel {
  const T* data;
  Index step;
};

/// Past the matrix's edge, where targets are null, packed operands hold stale values. Their
/// products are never stored.
template <class T>
struct Tile {
  Combine combine;
  Index depth;
  const T* left;
  std::array<Panel<T>, 2> right;  ///< Only the paired form has a second.
  std::array<T*, tile_rows> targets;
  Index column;   ///< Where the tile starts in those rows.
  Index columns;  ///< From there to the edge.

  template <Form Kind, Index Batches>
  [[gnu::flatten, gnu::noinline]] void multiply(Lookahead<T>& ahead) const {
    for (const T* target : targets) {
      if (target != nullptr)
        prefetch(target + column,
                 std::make_index_sequence<groups_of(line<T>, Batches * lanes<T>)>());
    }
    if constexpr (Kind == Form::paired) {
      put<Batches>(sum_pairs<Batches>(ahead));
    } else {
      put<Batches>(sum_rows<Kind, Batches>(ahead));
    }
  }

 private:
  template <Index Rows, Index Batches>
  using Sums = std::array<std::array<Batch<T>, Batches>, Rows>;

  template <Index Rows, Index Batches, class Body>
  [[gnu::always_inline]] static void each(const Body& body) {
    each<Batches>(body, std::make_index_sequence<Rows * Batches>());
  }

  template <Index Batches, class Body, std::size_t... Place>
  [[gnu::always_inline, gnu::flatten]] static void each(const Body& body,
                                                        std::index_sequence<Place...> /*all*/) {
    (body(Place / Batches, Place % Batches), ...);
  }

  template <Index Batches>
  [[gnu::always_inline]] static std::array<Batch<T>, Batches> next_row(Panel<T>& panel) {
    std::array<Batch<T>, Batches> row;
    for_each_index<Batches>(
        [&](auto batch) { row[batch] = Batch<T>::load_unaligned(panel.data + batch * lanes<T>); });
    panel.data += panel.step;
    return row;
  }

  template <Form Kind, Index Batches>
  Sums<tile_rows, Batches> sum_rows(Lookahead<T>& ahead) const {
    constexpr Index row_step = Kind == Form::turned ? 1 : Slab<T>::pitch;
    Sums<tile_rows, Batches> sums;
    each<tile_rows, Batches>(
        [&](std::size_t row, std::size_t batch) { sums[row][batch] = Batch<T>(T{0}); });
    const T* factors = left;
    Panel<T> panel = right[0];
    ahead.during(depth, [&] {
      const auto weights = next_row<Batches>(panel);
      each<tile_rows, Batches>([&](std::size_t row, std::size_t batch) {
        sums[row][batch] += Batch<T>(factors[row * row_step]) * weights[batch];
      });
      factors += Kind == Form::turned ? Slab<T>::turned_rows : 1;
    });
    return sums;
  }

  template <Index Batches>
  Sums<tile_rows, Batches> sum_pairs(Lookahead<T>& ahead) const {
    constexpr Index pairs = tile_rows / 2;
    constexpr Index half = Slab<T>::depth / 2;
    constexpr Index pitch = Slab<T>::pitch;
    Sums<tile_rows, Batches> sums;
    Sums<pairs, Batches> shared;
    each<tile_rows, Batches>(
        [&](std::size_t row, std::size_t batch) { sums[row][batch] = Batch<T>(T{0}); });
    each<pairs, Batches>(
        [&](std::size_t pair, std::size_t batch) { shared[pair][batch] = Batch<T>(T{0}); });
    const T* factors = left;
    auto panels = right;
    ahead.during(depth, [&] {
      const auto u = next_row<Batches>(panels[0]);
      const auto v = next_row<Batches>(panels[1]);
      each<pairs, Batches>([&](std::size_t pair, std::size_t batch) {
        sums[2 * pair][batch] += Batch<T>(factors[2 * pair * pitch]) * u[batch];
      });
      each<pairs, Batches>([&](std::size_t pair, std::size_t batch) {
        sums[2 * pair + 1][batch] += Batch<T>(factors[(2 * pair + 1) * pitch + half]) * v[batch];
      });
      each<pairs, Batches>([&](std::size_t pair, std::size_t batch) {
        shared[pair][batch] += Batch<T>(factors[2 * pair * pitch + half]) * (u[batch] + v[batch]);
      });
      ++factors;
    });
    each<tile_rows, Batches>(
        [&](std::size_t row, std::size_t batch) { sums[row][batch] += shared[row / 2][batch]; });
    return sums;
  }

  template <Index Batches>
  void put(const Sums<tile_rows, Batches>& sums) const {
    for_each_index<tile_rows>([&, how = combine, first = column, count = columns](auto row) {
      if (targets[row] == nullptr) return;
      T* const target = targets[row] + first;
      for_each_index<Batches>([&](auto batch) {
        constexpr Index within = decltype(batch)::value * lanes<T>;
        store(how, sums[row][batch], target + within,
              within < (Batches - 1) * lanes<T> ? lanes<T> : count - within);
      });
    });
  }
};

}  // namespace hrtfup::backend::cpu

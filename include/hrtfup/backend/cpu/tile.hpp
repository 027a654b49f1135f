#pragma once

#include <array>
#include <utility>

#include <hrtfup/backend/cpu/lookahead.hpp>

/// The innermost loops of a product, in which a tile of the result stays in registers.
namespace hrtfup::backend::cpu {

inline constexpr bool has_32_registers = sizeof(Batch<float>) >= 64 || XSIMD_WITH_NEON64;

/// A tile fills 24 registers of 32, or 12 of 16.
inline constexpr Index tile_rows = has_32_registers ? 8 : 4;

constexpr Index tile_batches(Index ways) { return ways == 2 ? 2 : 3; }

/// The packed rows of the left operand that are at hand. Their pitch is no power of two, which
/// would put them all into one set of the cache.
///
/// With two ways, the results are au + bv and bu + cv. Winograd's F(2, 2) takes them in three
/// products, as (a − b)u + b(u + v) and b(u + v) + (c − b)v. So a row holds a − b, b and c − b.
template <class T>
struct Slab {
  static constexpr Index rows = 64;  ///< Of the result, in all ways together.
  static constexpr Index depth = max_packed<T>;
  static constexpr Index part_pitch = depth / 2 + lanes<T>;

  static constexpr Index pitch(Index ways) { return ways == 2 ? 3 * part_pitch : depth + lanes<T>; }

  T* row(Index ways, Index number) { return &values[number * pitch(ways)]; }

  alignas(64) std::array<T, rows * pitch(1)> values{};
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
  std::array<Panel<T>, 2> right;      ///< For each way.
  std::array<T*, tile_rows> targets;  ///< By row, then way.
  Index column;                       ///< Where the tile starts in those rows.
  Index columns;                      ///< From there to the edge.

  void multiply(Index ways, Index batches, Lookahead<T>& ahead) const {
    for_each_index<has_32_registers ? 2 : 1>([&](auto more_ways) {
      constexpr Index own_ways = decltype(more_ways)::value + 1;
      for_each_index<tile_batches(own_ways)>([&](auto more_batches) {
        constexpr Index own_batches = decltype(more_batches)::value + 1;
        if (ways == own_ways && batches == own_batches) multiply<own_ways, own_batches>(ahead);
      });
    });
  }

 private:
  template <Index Ways, Index Batches>
  [[gnu::flatten, gnu::noinline]] void multiply(Lookahead<T>& ahead) const {
    for (const T* target : targets) {
      if (target != nullptr)
        prefetch(target + column,
                 std::make_index_sequence<groups_of(line<T>, Batches * lanes<T>)>());
    }
    if constexpr (Ways == 2) {
      put<Batches>(sum_pairs<Batches>(ahead));
    } else {
      put<Batches>(sum_rows<Batches>(ahead));
    }
  }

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

  template <Index Batches>
  Sums<tile_rows, Batches> sum_rows(Lookahead<T>& ahead) const {
    constexpr Index pitch = Slab<T>::pitch(1);
    Sums<tile_rows, Batches> sums;
    each<tile_rows, Batches>(
        [&](std::size_t row, std::size_t batch) { sums[row][batch] = Batch<T>(T{0}); });
    const T* factors = left;
    Panel<T> panel = right[0];
    ahead.during(depth, [&] {
      const auto weights = next_row<Batches>(panel);
      each<tile_rows, Batches>([&](std::size_t row, std::size_t batch) {
        sums[row][batch] += Batch<T>(factors[row * pitch]) * weights[batch];
      });
      ++factors;
    });
    return sums;
  }

  template <Index Batches>
  Sums<tile_rows, Batches> sum_pairs(Lookahead<T>& ahead) const {
    constexpr Index pairs = tile_rows / 2;
    constexpr Index part = Slab<T>::part_pitch;
    constexpr Index pitch = Slab<T>::pitch(2);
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
        sums[2 * pair][batch] += Batch<T>(factors[pair * pitch]) * u[batch];
      });
      each<pairs, Batches>([&](std::size_t pair, std::size_t batch) {
        sums[2 * pair + 1][batch] += Batch<T>(factors[pair * pitch + 2 * part]) * v[batch];
      });
      each<pairs, Batches>([&](std::size_t pair, std::size_t batch) {
        shared[pair][batch] += Batch<T>(factors[pair * pitch + part]) * (u[batch] + v[batch]);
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

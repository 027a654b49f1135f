#pragma once

#include <array>
#include <tuple>
#include <utility>

#include <hrtfup/backend/cpu/lookahead.hpp>

/// The innermost loops of a product, in which a tile of the result stays in registers.
namespace hrtfup::backend::cpu {

inline constexpr bool has_32_registers = sizeof(Batch<float>) >= 64 || XSIMD_WITH_NEON64;

/// A product has `results` sums of `terms` products each: result i is Σ left[i + j] · right[j]. The
/// plain form has one of one. Winograd's F(3, 2) and F(2, 3) take four multiplications for six:
///
///     m₀ = (left₀ − left₂) · first right        m₁ = (left₁ + left₂) / 2 · Σ right[j]
///     m₃ = (left₃ − left₁) · last right         m₂ = (left₂ − left₁) / 2 · Σ (−1)ʲ right[j]
///
/// Result i is m₁ + (−1)ⁱ m₂. The first takes m₀ too, and the last m₃.
struct Form {
  Index results = 1;
  Index terms = 1;

  [[nodiscard]] constexpr bool is_plain() const { return results == 1; }
  [[nodiscard]] constexpr Index lefts() const { return results + terms - 1; }

  /// A tile's sums fill 24 registers of 32, or 12 of 16.
  [[nodiscard]] constexpr Index tile_rows() const {
    if (!is_plain()) return 3;
    return has_32_registers ? 8 : 6;
  }
  [[nodiscard]] constexpr Index tile_batches() const {
    return is_plain() && has_32_registers ? 3 : 2;
  }
};

/// The packed rows of the left operand that are at hand. Their pitch is no power of two, which
/// would put them all into one set of the cache. In Winograd's forms a row has four parts: the left
/// factors of m₀ to m₃.
template <class T>
struct Slab {
  static constexpr Index depth = max_packed<T>;
  static constexpr Index part_pitch = depth / 2 + lanes<T>;

  /// Whole tiles, and whole batches too.
  static constexpr Index rows(Form form) {
    if (!form.is_plain()) return 48;
    return has_32_registers ? 64 : 72;
  }
  static constexpr Index pitch(Form form) {
    return form.is_plain() ? depth + lanes<T> : 4 * part_pitch;
  }

  T* row(Form form, Index number) { return &values[number * pitch(form)]; }

  /// Makes the factors from the four left operands, which were packed in their place.
  void form_factors(Index used_rows, Index used_depth) {
    const Batch<T> half(T{0.5});
    for (Index number = 0; number < used_rows; ++number) {
      T* const first = row({2, 3}, number);
      for (T* at = first; at < first + used_depth; at += lanes<T>) {
        const auto left = [&](Index part) {
          return Batch<T>::load_aligned(at + part * part_pitch);
        };
        const std::array factors{left(0) - left(2), (left(1) + left(2)) * half,
                                 (left(2) - left(1)) * half, left(3) - left(1)};
        for_each_index<4>([&](auto part) { factors[part].store_aligned(at + part * part_pitch); });
      }
    }
  }

  alignas(64) std::array<T, rows({2, 3}) * pitch({2, 3})> values{};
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
  std::array<Panel<T>, 3> right;  ///< For each term.
  std::array<T*, 9> targets;      ///< By row, then result.
  Index column;                   ///< Where the tile starts in those rows.
  Index columns;                  ///< From there to the edge.

  void multiply(Form form, Index batches, Lookahead<T>& ahead) const {
    for_each_index<has_32_registers ? 3 : 1>([&](auto fewer_results) {
      constexpr Index results = decltype(fewer_results)::value + 1;
      for_each_index<Form{results}.tile_batches()>([&](auto fewer_batches) {
        constexpr Index count = decltype(fewer_batches)::value + 1;
        if (form.results == results && batches == count) multiply<results, count>(ahead);
      });
    });
  }

 private:
  template <Index Results, Index Batches>
  [[gnu::flatten, gnu::noinline]] void multiply(Lookahead<T>& ahead) const {
    for (const T* target : targets) {
      if (target != nullptr)
        prefetch(target + column,
                 std::make_index_sequence<groups_of(line<T>, Batches * lanes<T>)>());
    }
    if constexpr (Results == 1) {
      put(sum_plainly<Batches>(ahead));
    } else {
      put(sum_by_winograd<Results, Batches>(ahead));
    }
  }

  template <std::size_t Rows, std::size_t Batches>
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
        [&](auto batch) { row[batch] = load_once(panel.data + batch * lanes<T>); });
    panel.data += panel.step;
    return row;
  }

  template <Index Batches>
  auto sum_plainly(Lookahead<T>& ahead) const {
    constexpr Index rows = Form{}.tile_rows();
    constexpr Index pitch = Slab<T>::pitch(Form{});
    Sums<rows, Batches> sums;
    each<rows, Batches>(
        [&](std::size_t row, std::size_t batch) { sums[row][batch] = Batch<T>(T{0}); });
    const T* factors = left;
    Panel<T> panel = right[0];
    ahead.during(depth, [&] {
      const auto weights = next_row<Batches>(panel);
      each<rows, Batches>([&](std::size_t row, std::size_t batch) {
        sums[row][batch] += Batch<T>(factors[row * pitch]) * weights[batch];
      });
      ++factors;
    });
    return sums;
  }

  template <Index Results, Index Batches>
  auto sum_by_winograd(Lookahead<T>& ahead) const {
    constexpr Index terms = 5 - Results;
    constexpr Index rows = Form{Results, terms}.tile_rows();
    Sums<4 * rows, Batches> m;  // by row, then m₀ to m₃
    each<4 * rows, Batches>(
        [&](std::size_t sum, std::size_t batch) { m[sum][batch] = Batch<T>(T{0}); });
    const T* factors = left;
    auto panels = right;
    ahead.during(depth, [&] {
      const auto add = [&](std::size_t part, const std::array<Batch<T>, Batches>& weights) {
        each<rows, Batches>([&](std::size_t row, std::size_t batch) {
          const std::size_t sum = 4 * row + part;
          m[sum][batch] += Batch<T>(factors[sum * Slab<T>::part_pitch]) * weights[batch];
        });
      };
      auto even = next_row<Batches>(panels[0]);
      add(0, even);
      auto odd = next_row<Batches>(panels[terms - 1]);
      add(3, odd);
      if constexpr (terms == 3) {
        for_each_index<Batches>([&](auto batch) { even[batch] += odd[batch]; });
        odd = next_row<Batches>(panels[1]);
      }
      for_each_index<Batches>([&](auto batch) {
        std::tie(even[batch], odd[batch]) =
            std::pair{even[batch] + odd[batch], even[batch] - odd[batch]};
      });
      add(1, even);
      add(2, odd);
      ++factors;
    });
    Sums<rows * Results, Batches> sums;
    each<rows * Results, Batches>([&](std::size_t target, std::size_t batch) {
      const auto own = [&](std::size_t part) { return m[target / Results * 4 + part][batch]; };
      const std::size_t result = target % Results;
      sums[target][batch] = result == 1 ? own(1) - own(2) : own(1) + own(2);
      if (result == 0) sums[target][batch] += own(0);
      if (result == Results - 1) sums[target][batch] += own(3);
    });
    return sums;
  }

  template <std::size_t Rows, std::size_t Batches>
  void put(const Sums<Rows, Batches>& sums) const {
    for_each_index<Rows>([&, how = combine, first = column, count = columns](auto row) {
      if (targets[row] == nullptr) return;
      T* const target = targets[row] + first;
      for_each_index<Batches>([&](auto batch) {
        constexpr Index within = decltype(batch)::value * lanes<T>;
        store(how, sums[row][batch], target + within,
              decltype(batch)::value + 1 < Batches ? lanes<T> : count - within);
      });
    });
  }
};

}  // namespace hrtfup::backend::cpu

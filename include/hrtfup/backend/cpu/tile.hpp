#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>
#include <utility>

#include <hrtfup/backend/cpu/lookahead.hpp>
#include <hrtfup/backend/cpu/slab.hpp>

/// The innermost loops of a product, in which a tile of the result stays in registers.
namespace hrtfup::backend::cpu {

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
  static constexpr Index most_targets = 3 * Form{3, 2}.tile_rows();

  Combine combine;
  Index rows;
  Index depth;
  const T* left;
  std::array<Panel<T>, 3> right;         ///< For each term.
  std::array<T*, most_targets> targets;  ///< By row, then result.
  Index column;                          ///< Where the tile starts in those rows.
  Index columns;                         ///< From there to the edge.

  void multiply(Form form, Index batches, Lookahead<T>& ahead) const {
    for_each_index<has_winograd<T> ? 3 : 1>([&](auto fewer_results) {
      constexpr Index results = decltype(fewer_results)::value + 1;
      for_each_index<Form{results}.tile_batches()>([&](auto fewer_batches) {
        constexpr Index count = decltype(fewer_batches)::value + 1;
        if (form.results != results || batches != count) return;
        constexpr Index all_rows = Form{results}.tile_rows();
        constexpr Index short_rows = count > 1 ? Form{results}.short_rows() : all_rows;
        if (rows > short_rows) {
          multiply<results, all_rows, count>(ahead);
        } else {
          multiply<results, short_rows, count>(ahead);
        }
      });
    });
  }

 private:
  template <Index Results, Index Rows, Index Batches>
  [[gnu::flatten, gnu::noinline]] void multiply(Lookahead<T>& ahead) const {
    for (const T* target : targets) {
      if (target != nullptr)
        prefetch(target + column,
                 std::make_index_sequence<groups_of(line<T>, Batches * lanes<T>)>());
    }
    if constexpr (Results == 1) {
      put(sum_products<Slab<T>::pitch({}), Rows, Batches>(left, one_term<Batches>(right[0]),
                                                          ahead));
    } else if constexpr (Form{Results}.passes() == 1) {
      put(results_of<Results>(sum_parts_at_once<Results, Batches>(ahead)));
    } else {
      Sums<4 * Form{Results}.tile_rows(), Batches> m;
      sum_parts_in_turn<5 - Results, Rows>(m.data(), ahead);
      put_parts<Results>(m.data());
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

  /// Each call of the result gives the next row of this term.
  template <Index Batches>
  static auto one_term(Panel<T> panel) {
    return [panel]() mutable { return next_row<Batches>(panel); };
  }

  /// Likewise for the right factor of m₁ or m₂, which add or subtract the odd term.
  template <Index Terms, Index Batches, class WithOdd>
  [[nodiscard]] auto all_terms(WithOdd with_odd) const {
    return [with_odd, panels = right]() mutable {
      std::array<Batch<T>, Batches> row;
      for_each_index<Batches>([&](auto batch) {
        const auto term = [&](std::size_t number) {
          return Batch<T>::load_unaligned(panels[number].data + batch * lanes<T>);
        };
        row[batch] = with_odd(Terms == 3 ? term(0) + term(2) : term(0), term(1));
      });
      for_each_index<Terms>([&](auto term) { panels[term].data += panels[term].step; });
      return row;
    };
  }

  /// One pass: the slab's rows from `factors` on, times the rows that `next_weights()` gives.
  template <Index Pitch, Index Rows, Index Batches, class Next>
  auto sum_products(const T* factors, Next next_weights, Lookahead<T>& ahead) const {
    Sums<Rows, Batches> sums;
    each<Rows, Batches>(
        [&](std::size_t row, std::size_t batch) { sums[row][batch] = Batch<T>(T{0}); });
    ahead.during(depth, [&] {
      const auto weights = next_weights();
      each<Rows, Batches>([&](std::size_t row, std::size_t batch) {
        multiply_add(sums[row][batch], factors[row * Pitch], weights[batch]);
      });
      ++factors;
    });
    return sums;
  }

  template <Index Rows, std::size_t Batches, class Next>
  [[gnu::flatten, gnu::noinline]] void sum_part(Index part, const Next& next_weights,
                                                std::array<Batch<T>, Batches>* m,
                                                Lookahead<T>& ahead) const {
    // Not const, which would make GCC 12 keep it in memory.
    auto sums = sum_products<Slab<T>::pitch({2, 3}), Rows, Batches>(
        left + part * Slab<T>::part_pitch, next_weights, ahead);
    each<Rows, Batches>(
        [&](std::size_t row, std::size_t batch) { m[4 * row + part][batch] = sums[row][batch]; });
  }

  /// Fills `m` by row, then m₀ to m₃. The later passes find the terms in the L1 cache.
  template <Index Terms, Index Rows, std::size_t Batches>
  void sum_parts_in_turn(std::array<Batch<T>, Batches>* m, Lookahead<T>& ahead) const {
    sum_part<Rows>(0, one_term<Batches>(right[0]), m, ahead);
    sum_part<Rows>(3, one_term<Batches>(right[Terms - 1]), m, ahead);
    sum_part<Rows>(1, all_terms<Terms, Batches>(std::plus<>()), m, ahead);
    sum_part<Rows>(2, all_terms<Terms, Batches>(std::minus<>()), m, ahead);
  }

  template <Index Results, std::size_t Batches>
  [[gnu::flatten, gnu::noinline]] void put_parts(const std::array<Batch<T>, Batches>* m) const {
    for (Index row = 0; row < rows; ++row, m += 4) {
      put(results_of<Results>(Sums<4, Batches>{m[0], m[1], m[2], m[3]}), row * Results);
    }
  }

  template <Index Results, Index Batches>
  auto sum_parts_at_once(Lookahead<T>& ahead) const {
    constexpr Index terms = 5 - Results;
    constexpr Index all_rows = Form{Results, terms}.tile_rows();
    Sums<4 * all_rows, Batches> m;
    each<4 * all_rows, Batches>(
        [&](std::size_t sum, std::size_t batch) { m[sum][batch] = Batch<T>(T{0}); });
    const T* factors = left;
    auto panels = right;
    ahead.during(depth, [&] {
      const auto add = [&](std::size_t part, const std::array<Batch<T>, Batches>& weights) {
        each<all_rows, Batches>([&](std::size_t row, std::size_t batch) {
          const std::size_t sum = 4 * row + part;
          multiply_add(m[sum][batch], factors[sum * Slab<T>::part_pitch], weights[batch]);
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
    return m;
  }

  template <Index Results, std::size_t Parts, std::size_t Batches>
  static auto results_of(const Sums<Parts, Batches>& m) {
    constexpr Index rows = Parts / 4;
    Sums<rows * Results, Batches> sums;
    each<rows * Results, Batches>([&](std::size_t target, std::size_t batch) {
      const auto own = [&](std::size_t part) { return m[target / Results * 4 + part][batch]; };
      const std::size_t result = target % Results;
      sums[target][batch] = result == 1 ? own(1) - own(2) : own(1) + own(2);
      if (result == 0) sums[target][batch] += own(0);
      if (result + 1 == std::size_t{Results}) sums[target][batch] += own(3);
    });
    return sums;
  }

  template <std::size_t Rows, std::size_t Batches>
  void put(Sums<Rows, Batches> sums, Index first_target = 0) const {
    for_each_index<Rows>([&, how = combine, first = column, count = columns](auto row) {
      if (targets[first_target + row] == nullptr) return;
      T* const target = targets[first_target + row] + first;
      for_each_index<Batches>([&](auto batch) {
        constexpr Index within = decltype(batch)::value * lanes<T>;
        store(how, sums[row][batch], target + within,
              decltype(batch)::value + 1 < Batches ? lanes<T> : count - within);
      });
    });
  }
};

}  // namespace hrtfup::backend::cpu

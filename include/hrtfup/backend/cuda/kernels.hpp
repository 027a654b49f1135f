#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/backend/cuda/walk.hpp>

/// All of the device code, as plain C++ that a CPU can run too. A kernel is called once for each of
/// its `count()` items, with the team that works on that item: one thread, or one warp. A team has
/// - `size`, its number of lanes;
/// - `each_lane(body)`, which runs `body(lane)` in every lane;
/// - `fold(combine, body)`, which gives every lane the sums or maxima of all lanes' `body(lane)`.
/// No kernel uses atomics, so results repeat bit for bit.
namespace hrtfup::backend::cuda {

inline constexpr std::uint32_t warp_threads = 32;

constexpr std::uint32_t ceil_div(std::uint32_t count, std::uint32_t group) {
  return (count + group - 1) / group;
}

template <class T>
HRTFUP_ELEMENT T merged(Combine combine, T total, T value) {
  if (combine == Combine::max) return total < value ? value : total;
  return total + value;
}

template <class T>
HRTFUP_ELEMENT void write(Combine combine, T& target, T value) {
  target = combine == Combine::assign ? value : merged(combine, target, value);
}

/// The team of one.
struct Thread {
  static constexpr std::uint32_t size = 1;

  template <class Body>
  HRTFUP_ELEMENT void each_lane(const Body& body) const {
    body(0U);
  }
  template <class Body>
  [[nodiscard]] HRTFUP_ELEMENT auto fold(Combine /*combine*/, const Body& body) const {
    return body(0U);
  }
};

/// A source of values: f(inputs…). In every source's offsets, the outputs come first.
template <class F, class T, std::size_t Outputs, std::size_t Inputs>
struct Mapped {
  using Scalar = T;
  static constexpr std::size_t outputs = Outputs;
  static constexpr std::size_t operands = Outputs + Inputs;

  F f;
  std::array<const T*, Inputs> inputs;

  HRTFUP_ELEMENT std::array<T, Outputs> operator()(const Offsets<operands>& at) const {
    return apply(at, std::make_index_sequence<Inputs>());
  }

  template <std::size_t... Input>
  [[nodiscard]] HRTFUP_ELEMENT std::array<T, Outputs> apply(
      const Offsets<operands>& at, std::index_sequence<Input...> /*inputs*/) const {
    return as_outputs(f(inputs[Input][at[Outputs + Input]]...));
  }
};

/// A source of values: the sum over a table's rows. The offsets are in the output, in the input's
/// first row, and in the table.
template <class T>
struct Gathered {
  using Scalar = T;
  static constexpr std::size_t outputs = 1;
  static constexpr std::size_t operands = 3;

  const T* input;
  std::int32_t row_stride;
  const std::int32_t* table;
  std::int32_t width;

  HRTFUP_ELEMENT std::array<T, 1> operator()(const Offsets<operands>& at) const {
    T sum = 0;
    for (std::int32_t k = 0; k < width; ++k) {
      const std::int32_t row = table[at[2] + k];
      if (row >= 0) sum += input[at[1] + row * row_stride];
    }
    return {sum};
  }
};

/// A source of values: an `Unfolded` matrix. The offsets are in the output, in the input, and
/// within its bounds.
template <class T>
struct Padded {
  using Scalar = T;
  static constexpr std::size_t outputs = 1;
  static constexpr std::size_t operands = 3;

  const T* input;
  Index offset;
  Index first;
  Index length;

  HRTFUP_ELEMENT std::array<T, 1> operator()(const Offsets<operands>& at) const {
    const Index place = first + at[2];
    return {place >= 0 && place < length ? input[offset + at[1]] : T{0}};
  }
};

template <class Source>
using Targets = std::array<typename Source::Scalar*, Source::outputs>;

/// outputs ∘= source. An item is an element, so neighbouring threads take neighbouring elements.
template <class Source>
struct Pointwise {
  Combine combine;
  Targets<Source> outputs;
  Source source;
  Walk<Source::operands> elements;

  [[nodiscard]] std::uint32_t count() const { return elements.size(); }

  HRTFUP_ELEMENT void operator()(Thread /*team*/, std::uint32_t item) const {
    const auto at = elements.at(item);
    const auto values = source(at);
    for (std::size_t out = 0; out < Source::outputs; ++out) {
      write(combine, outputs[out][at[out]], values[out]);
    }
  }
};

/// outputs ∘= the sum or maximum of the source over `terms`, for each of `results`. An item is one
/// of `parts` of a result's terms, and part p writes at p · `part_stride`.
template <class Source>
struct Reduction {
  using Totals = std::array<typename Source::Scalar, Source::outputs>;

  Combine fold;
  Combine combine;
  Targets<Source> outputs;
  Source source;
  Walk<Source::operands> results;
  Walk<Source::operands> terms;
  std::uint32_t parts;
  Index part_stride;
  Divisor by_results{results.size()};

  [[nodiscard]] std::uint32_t count() const { return results.size() * parts; }

  template <class Team>
  HRTFUP_ELEMENT void operator()(const Team& team, std::uint32_t item) const {
    const std::uint32_t part = by_results.quotient(item);
    const auto start = results.at(item - part * results.size());
    const Totals totals = team.fold(fold, [&](std::uint32_t lane) {
      Totals own;
      for (auto& total : own) total = neutral<typename Source::Scalar>(fold);
      for (std::uint32_t term = part * Team::size + lane; term < terms.size();
           term += parts * Team::size) {
        const Totals values = source(terms.at(term, start));
        for (std::size_t out = 0; out < Source::outputs; ++out) write(fold, own[out], values[out]);
      }
      return own;
    });
    team.each_lane([&](std::uint32_t lane) {
      for (std::size_t out = 0; lane == 0 && out < Source::outputs; ++out) {
        write(combine, outputs[out][start[out] + part * part_stride], totals[out]);
      }
    });
  }
};

/// `map_rows`: all of a row's folds and its result in one launch. An item is a row.
template <class F, class T, std::size_t... Input>
struct Rowwise {
  Combine combine;
  F f;
  T* out;
  std::array<const T*, sizeof...(Input)> inputs;
  std::uint32_t rows;
  std::uint32_t columns;

  [[nodiscard]] std::uint32_t count() const { return rows; }

  template <class Team>
  HRTFUP_ELEMENT void operator()(const Team& team, std::uint32_t row) const {
    const std::uint32_t begin = row * columns;
    Totals totals{};
    fold_from<0>(team, begin, totals);
    team.each_lane([&](std::uint32_t lane) {
      for (std::uint32_t at = begin + lane; at < begin + columns; at += Team::size) {
        write(combine, out[at], f(totals, inputs[Input][at]...));
      }
    });
  }

 private:
  using Totals = std::array<T, F::folds.size()>;

  template <std::size_t Fold>
  static constexpr Combine folding = F::folds[Fold];  // device code cannot read the array itself

  template <std::size_t Fold, class Team>
  HRTFUP_ELEMENT void fold_from(const Team& team, std::uint32_t begin, Totals& totals) const {
    if constexpr (Fold < std::tuple_size_v<Totals>) {
      totals[Fold] = team.fold(folding<Fold>, [&](std::uint32_t lane) {
        std::array<T, 1> own{neutral<T>(folding<Fold>)};
        for (std::uint32_t at = begin + lane; at < begin + columns; at += Team::size) {
          write(folding<Fold>, own[0], f.template term<Fold>(totals, inputs[Input][at]...));
        }
        return own;
      })[0];
      fold_from<Fold + 1>(team, begin, totals);
    }
  }
};

}  // namespace hrtfup::backend::cuda

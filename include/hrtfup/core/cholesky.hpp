#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hrtfup/core/algebra.hpp>

namespace hrtfup {

/// Solves with a symmetric positive-definite matrix, as UᵀU. Nearly all of the work is products, so
/// it is faster than Eigen's `LLT`, and it spares each including file that solver's compile time.
class Cholesky {
 public:
  explicit Cholesky(MatrixD matrix) : minus_u_(std::move(matrix)), diagonal_(minus_u_.rows()) {
    require(minus_u_.cols() == size(), "Cholesky: the matrix is not square");
    for (Index first = 0; first < size(); first += block) {
      const Rows rest = view_of(minus_u_).sliced(3, first, size() - first);
      const Index count = std::min(block, size() - first);
      // −U times −U adds what must be taken away, so these rows start out negated.
      scale(rest.sliced(2, first, count), -1);
      add_terms(view_of(minus_u_).transposed(), rest, {first, count}, {0, first});
      for (Index row = first; row < first + count; ++row) {
        const Rows right = rest.sliced(3, row - first, size() - row);
        add_few_terms(view_of(minus_u_).transposed(), right, row, {first, row - first});
        require(minus_u_(row, row) < 0, "Cholesky: the matrix is not positive definite");
        diagonal_[row] = std::sqrt(-minus_u_(row, row));
        scale(right.sliced(2, row, 1), 1 / diagonal_[row]);
      }
    }
  }

  [[nodiscard]] MatrixD solve(MatrixD right_sides) const {
    require(right_sides.rows() == size(), "Cholesky: ", right_sides.rows(), " rows, not ", size());
    if (size() == 0) return right_sides;
    parallel_chunks(right_sides.cols(), [&](Chunk chunk) {
      const Rows x = view_of(right_sides).sliced(3, chunk.begin, chunk.size());
      substitute(view_of(minus_u_).transposed(), x, false);
      substitute(view_of(minus_u_), x, true);
    });
    return right_sides;
  }

  [[nodiscard]] double log_determinant() const {
    double sum = 0;
    for (const double root : diagonal_) sum += 2 * std::log(root);
    return sum;
  }

 private:
  using Rows = backend::View<double>;
  using Span = backend::cpu::Span;

  static constexpr Index block = 32;

  [[nodiscard]] Index size() const { return std::ssize(diagonal_); }

  static auto row_of(const Rows& x, Index row) {
    return Eigen::ArrayXd::Map(x.at(0, 0, row), x.extent[3]);
  }

  static void scale(const Rows& x, double factor) {
    for (Index row = 0; row < x.extent[2]; ++row) row_of(x, row) *= factor;
  }

  /// x[rows] += factors[rows, terms] · x[terms].
  static void add_terms(const Rows& factors, const Rows& x, Span rows, Span terms) {
    detail::multiply(backend::Combine::add, x.sliced(2, rows.begin, rows.size),
                     factors.sliced(2, rows.begin, rows.size).sliced(3, terms.begin, terms.size),
                     x.sliced(2, terms.begin, terms.size));
  }

  /// The same for one row.
  static void add_few_terms(const Rows& factors, const Rows& x, Index row, Span terms) {
    for (Index term = terms.begin; term < terms.end(); ++term) {
      row_of(x, row) += *factors.at(0, 0, row, term) * row_of(x, term);
    }
  }

  /// Solves with a triangle, from its top row or from its bottom row.
  void substitute(const Rows& minus_triangle, const Rows& x, bool upwards) const {
    const auto from_start = [&](Index begin, Index count) {
      return Span{upwards ? size() - begin - count : begin, count};
    };
    for (Index first = 0; first < size(); first += block) {
      const Index count = std::min(block, size() - first);
      add_terms(minus_triangle, x, from_start(first, count), from_start(0, first));
      for (Index done = 0; done < count; ++done) {
        const Index row = from_start(first + done, 1).begin;
        add_few_terms(minus_triangle, x, row, from_start(first, done));
        row_of(x, row) *= 1 / diagonal_[row];
      }
    }
  }

  MatrixD minus_u_;  ///< Above the diagonal. Products can only be added.
  std::vector<double> diagonal_;
};

}  // namespace hrtfup

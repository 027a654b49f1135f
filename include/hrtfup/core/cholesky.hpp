#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hrtfup/core/algebra.hpp>

namespace hrtfup {

/// Solves with a symmetric positive-definite matrix, as UᵀU. Nearly all of the work is products, so
/// it keeps up with Eigen's `LLT`, which would add seconds to compiling each including file.
class Cholesky {
 public:
  explicit Cholesky(MatrixD matrix) : minus_u_(std::move(matrix)), diagonal_(minus_u_.rows()) {
    require(minus_u_.cols() == size(), "Cholesky: the matrix is not square");
    const Rows all = view_of(minus_u_);
    const auto from_diagonal = [&](Index row) { return all.sliced(3, row, size() - row); };
    for (Index row = 0; row < size(); ++row) row_of(all, row) *= -1;
    for (Index row = 0; row < size(); ++row) {
      const auto [rows, terms] = due_at(row);
      add_terms(all.transposed(), from_diagonal(row), rows, terms);
      require(minus_u_(row, row) < 0, "Cholesky: the matrix is not positive definite");
      diagonal_[row] = std::sqrt(-minus_u_(row, row));
      row_of(from_diagonal(row), row) *= 1 / diagonal_[row];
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

  static constexpr Index block = 8;  ///< Fewer rows than this do not repay a product.

  [[nodiscard]] Index size() const { return std::ssize(diagonal_); }

  static Eigen::Map<Eigen::ArrayXd> row_of(const Rows& x, Index row) {
    return Eigen::ArrayXd::Map(x.at(0, 0, row), x.extent[3]);
  }

  /// Each row needs the terms of all rows before it. Before `row` is finished, these rows take
  /// these terms: halves within halves, so that the products are large.
  [[nodiscard]] std::pair<Span, Span> due_at(Index row) const {
    if (row % block != 0) return {{row, 1}, {row - row % block, row % block}};
    const Index half = row & -row;
    return {{row, std::min(half, size() - row)}, {row - half, half}};
  }

  /// x[rows] += factors[rows, terms] · x[terms].
  static void add_terms(const Rows& factors, const Rows& x, Span rows, Span terms) {
    if (rows.size > 1) {
      detail::multiply(backend::Combine::add, x.sliced(2, rows.begin, rows.size),
                       factors.sliced(2, rows.begin, rows.size).sliced(3, terms.begin, terms.size),
                       x.sliced(2, terms.begin, terms.size));
      return;
    }
    for (Index term = terms.begin; term < terms.end(); ++term) {
      row_of(x, rows.begin) += *factors.at(0, 0, rows.begin, term) * row_of(x, term);
    }
  }

  /// Solves with a triangle, from its top row or from its bottom row.
  void substitute(const Rows& minus_triangle, const Rows& x, bool upwards) const {
    const auto placed = [&](Span span) {
      return upwards ? Span{size() - span.end(), span.size} : span;
    };
    for (Index done = 0; done < size(); ++done) {
      const auto [rows, terms] = due_at(done);
      add_terms(minus_triangle, x, placed(rows), placed(terms));
      const Index row = placed({done, 1}).begin;
      row_of(x, row) *= 1 / diagonal_[row];
    }
  }

  MatrixD minus_u_;  ///< Above the diagonal. Products can only be added.
  std::vector<double> diagonal_;
};

}  // namespace hrtfup

#pragma once

#include <algorithm>
#include <complex>

#include <hrtfup/core/cholesky.hpp>

/// Complex products and inverses through the real ones, which take the same number of operations.
namespace hrtfup {

using Complex = std::complex<float>;
using MatrixC = Matrix<Complex>;

/// [rows, 2 · columns]: real and imaginary parts by turns, in place.
inline Eigen::Map<MatrixF> parts(const MatrixC& matrix) {
  return {reinterpret_cast<float*>(const_cast<Complex*>(matrix.data())), matrix.rows(),
          2 * matrix.cols()};
}

/// [2 · rows, 2 · columns]: each row's parts, then those of i times that row. Then the parts of
/// a·b are parts(a) · as_real(b), and the adjoint is the transpose.
inline MatrixF as_real(const MatrixC& matrix) {
  MatrixF real(2 * matrix.rows(), 2 * matrix.cols());
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index column = 0; column < matrix.cols(); ++column) {
      const Complex z = matrix(row, column);
      real(2 * row, 2 * column) = real(2 * row + 1, 2 * column + 1) = z.real();
      real(2 * row, 2 * column + 1) = z.imag();
      real(2 * row + 1, 2 * column) = -z.imag();
    }
  }
  return real;
}

/// a · b, where `real_b` is `as_real(b)` or its transpose.
template <class Real>
MatrixC times_real_form(const MatrixC& a, const Real& real_b) {
  MatrixC c(a.rows(), real_b.cols() / 2);
  detail::multiply(backend::Combine::assign, view_of(parts(c)), view_of(parts(a)), view_of(real_b));
  return c;
}

inline MatrixC times(const MatrixC& a, const MatrixC& b) { return times_real_form(a, as_real(b)); }

/// a · bᴴ.
inline MatrixC times_adjoint(const MatrixC& a, const MatrixC& b) {
  return times_real_form(a, as_real(b).transpose());
}

/// Σ a · conj(b) over one row of each.
inline Complex row_product(const MatrixC& a, Index a_row, const MatrixC& b, Index b_row) {
  return b.row(b_row).dot(a.row(a_row));
}

/// Of a Hermitian positive-definite matrix.
inline MatrixC inverse_of(const MatrixC& matrix) {
  const Index size = matrix.rows();
  MatrixD units = MatrixD::Zero(2 * size, size);
  for (Index i = 0; i < size; ++i) units(2 * i, i) = 1;
  const MatrixD solved = Cholesky(convert<double>(as_real(matrix))).solve(std::move(units));
  MatrixC inverse(size, size);
  parts(inverse) = convert<float>(solved).transpose();
  return inverse;
}

}  // namespace hrtfup

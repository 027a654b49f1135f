#pragma once

#include <cmath>

#include <hrtfup/core/random.hpp>
#include <hrtfup/models/upsampler/prior.hpp>

namespace hrtfup::upsampler {

/// The factors of the strongest `rank` components of a Hermitian covariance C, by subspace
/// iteration. `times_covariance` maps Q to QC. With the rows Q orthonormal under C, (QC)ᴴ(QC) is
/// C's Nyström approximation.
template <class Product>
MatrixC strongest_factors(Index size, Index rank, const Product& times_covariance) {
  rank = std::min(rank, size);
  Random random(1);
  MatrixC images(rank, size);
  for (Complex& value : elements(images)) value = static_cast<float>(random.normal());
  for (int iteration = 0; iteration < 4; ++iteration) {
    MatrixC basis = images;
    images = times_covariance(basis);
    for (Index row = 0; row < rank; ++row) {
      const float before = row_product(images, row, basis, row).real();
      for (Index earlier = 0; earlier < row; ++earlier) {
        const Complex overlap = row_product(images, row, basis, earlier);
        // Not Eigen's product with a complex<float>: in 3.4.0 that breaks strict aliasing.
        for (Index i = 0; i < size; ++i) {
          basis(row, i) -= overlap * basis(earlier, i);
          images(row, i) -= overlap * images(earlier, i);
        }
      }
      const float after = row_product(images, row, basis, row).real();
      // A row that was all but used up is rounding noise: the covariance's rank is lower.
      const float scale = after > 0 && after > 1e-4 * before ? 1 / std::sqrt(after) : 0;
      parts(basis).row(row) *= scale;
      parts(images).row(row) *= scale;
    }
  }
  return images.adjoint();
}

inline Covariance low_rank(const MatrixC& covariance, Index rank) {
  const MatrixF real_form = as_real(covariance);
  const auto times_covariance = [&](const MatrixC& rows) {
    return times_real_form(rows, real_form);
  };
  return {strongest_factors(covariance.rows(), rank, times_covariance),
          covariance.diagonal().real()};
}

}  // namespace hrtfup::upsampler

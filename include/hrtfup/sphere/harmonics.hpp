#pragma once

#include <cmath>
#include <utility>

#include <hrtfup/base/error.hpp>
#include <hrtfup/base/parallel.hpp>
#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/sphere/direction.hpp>

/// Real orthonormal spherical harmonics, without the Condon–Shortley sign. Degree l and index m
/// have column l² + l + m; negative m takes the sine.
namespace hrtfup {

constexpr Index harmonic_count(Index order) { return (order + 1) * (order + 1); }

/// [directions, harmonics]. Times coefficients, it is the inverse transform. The recurrence runs
/// on normalised Legendre functions, so no factorial overflows at high orders.
inline MatrixD harmonics(const Directions& directions, Index order) {
  require(order >= 0, "spherical harmonics: the order ", order, " is negative");
  MatrixD ratios(order + 1, order + 2);  // by m, then l
  for (Index m = 0; m <= order; ++m) {
    for (Index l = m; l <= order + 1; ++l) {
      ratios(m, l) =
          std::sqrt(static_cast<double>(l * l - m * m) / static_cast<double>(4 * l * l - 1));
    }
  }
  MatrixD basis(directions.size(), harmonic_count(order));
  parallel_for(basis.rows(), [&](Index row) {
    const double azimuth = radians(directions[row].azimuth_deg);
    const double height = std::sin(radians(directions[row].elevation_deg));
    const double width = std::cos(radians(directions[row].elevation_deg));
    double diagonal = 0.5 * std::numbers::inv_sqrtpi;  // at l = m
    for (Index index = 0; index <= order; ++index) {
      const auto m = static_cast<double>(index);
      if (index > 0) diagonal *= width * std::sqrt((2 * m + 1) / (2 * m));
      const double cosine = index == 0 ? 1 : std::numbers::sqrt2 * std::cos(m * azimuth);
      const double sine = std::numbers::sqrt2 * std::sin(m * azimuth);
      double below = 0;
      double legendre = diagonal;
      for (Index degree = index; degree <= order; ++degree) {
        basis(row, degree * degree + degree - index) = legendre * sine;
        basis(row, degree * degree + degree + index) = legendre * cosine;
        below = std::exchange(legendre, (height * legendre - ratios(index, degree) * below) /
                                            ratios(index, degree + 1));
      }
    }
  });
  return basis;
}

/// [harmonics, directions]: takes values at the directions to coefficients. The penalty grows as
/// 1 + l(l + 1), so a layout that cannot fix every coefficient gets the smoothest field that fits.
inline MatrixD harmonic_fit(const Directions& directions, Index order, double penalty = 1e-3) {
  require(penalty > 0, "spherical harmonics: the penalty must be positive");
  const MatrixD basis = harmonics(directions, order);
  MatrixD normal = product(basis.transpose(), basis);
  for (Index l = 0; l <= order; ++l) {
    for (Index i = l * l; i < harmonic_count(l); ++i)
      normal(i, i) += penalty * static_cast<double>(1 + l * (l + 1));
  }
  return Cholesky(normal).solve(basis.transpose());
}

}  // namespace hrtfup

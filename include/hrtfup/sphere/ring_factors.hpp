#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <hrtfup/sphere/harmonics.hpp>

namespace hrtfup {

/// A matrix of [directions, harmonics] as two small ones. Most rigs turn a few elevations through
/// the same azimuths, and each harmonic is a profile in elevation times a wave in azimuth.
///
/// The harmonics of n degrees are dealt into n groups of n: group g has those of index g, then
/// those of index g − n. Their waves are 2g, a cosine, and 2g + 1, a sine.
struct RingFactors {
  Index groups;
  Index rings;
  std::vector<std::int32_t> columns;  ///< Of the harmonics, group by group.
  std::vector<std::int32_t> cells;    ///< For each direction, azimuth · rings + ring.
  MatrixD waves;                      ///< [azimuths, waves].
  MatrixD profiles;                   ///< [waves · rings, harmonics of the wave's group].

  /// None if `matrix` is no such product, or if the factors would not save most of its work.
  static std::optional<RingFactors> of(const MatrixD& matrix, const Directions& directions) {
    std::vector<double> azimuths_deg;
    std::vector<double> elevations_deg;
    std::vector<Place> places;
    places.reserve(directions.size());
    for (const auto& [azimuth_deg, elevation_deg] : directions) {
      places.push_back({enter(azimuth_deg, azimuths_deg), enter(elevation_deg, elevations_deg)});
    }
    const Index groups = std::lround(std::sqrt(matrix.cols()));
    const Index rings = std::ssize(elevations_deg);
    const Index work = 2 * groups * rings * (groups + std::ssize(azimuths_deg));
    if (least_saving * work > matrix.size()) return std::nullopt;

    RingFactors factors{groups,
                        rings,
                        {},
                        {},
                        waves_at(azimuths_deg, groups),
                        MatrixD::Zero(2 * groups * rings, groups)};
    for (const auto& [azimuth, ring] : places) {
      factors.cells.push_back(static_cast<std::int32_t>(azimuth * rings + ring));
    }
    const double tolerance = 1e-8 * matrix.cwiseAbs().maxCoeff();  // less than a float's rounding
    for (Index group = 0; group < groups; ++group) {
      for (Index member = 0; member < groups; ++member) {
        if (factors.fit_profile(group, member, matrix, places) > tolerance) return std::nullopt;
      }
    }
    return factors;
  }

 private:
  struct Place {
    Index azimuth;
    Index ring;
  };

  /// Thin products and the moves between them run slower than one thick product.
  static constexpr Index least_saving = 3;

  /// The place of `value` among `known`, to which it is added if it is new.
  static Index enter(double value, std::vector<double>& known) {
    const Index place = std::find(known.begin(), known.end(), value) - known.begin();
    if (place == std::ssize(known)) known.push_back(value);
    return place;
  }

  static MatrixD waves_at(const std::vector<double>& azimuths_deg, Index groups) {
    MatrixD all(std::ssize(azimuths_deg), 2 * groups);
    for (Index row = 0; row < all.rows(); ++row) {
      const double azimuth = radians(azimuths_deg[row]);
      for (Index group = 0; group < groups; ++group) {
        all(row, 2 * group) = std::cos(static_cast<double>(group) * azimuth);
        all(row, 2 * group + 1) = std::sin(static_cast<double>(groups - group) * azimuth);
      }
    }
    return all;
  }

  /// Fits the next harmonic's column by least squares on each ring. Returns the largest error.
  double fit_profile(Index group, Index member, const MatrixD& matrix,
                     const std::vector<Place>& places) {
    const bool is_sine = member >= groups - group;
    const Index degree = is_sine ? member : group + member;
    const Index column = degree * degree + degree + (is_sine ? group - groups : group);
    const Index wave = 2 * group + (is_sine ? 1 : 0);
    columns.push_back(static_cast<std::int32_t>(column));

    const auto profile = [&](Index ring) -> double& {
      return profiles(wave * rings + ring, member);
    };
    std::vector<double> powers(rings, 1e-20);  // a wave may be zero all over a ring
    for (Index row = 0; const auto& [azimuth, ring] : places) {
      profile(ring) += matrix(row++, column) * waves(azimuth, wave);
      powers[ring] += waves(azimuth, wave) * waves(azimuth, wave);
    }
    for (Index ring = 0; ring < rings; ++ring) profile(ring) /= powers[ring];

    double error = 0;
    for (Index row = 0; const auto& [azimuth, ring] : places) {
      const double fitted = profile(ring) * waves(azimuth, wave);
      error = std::max(error, std::abs(matrix(row++, column) - fitted));
    }
    return error;
  }
};

}  // namespace hrtfup

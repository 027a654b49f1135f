#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ostream>
#include <vector>

#include <hrtfup/base/matrix.hpp>

namespace hrtfup {

constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double degrees(double radians) { return radians * 180 / std::numbers::pi; }

/// A direction from the centre of the head, as SOFA gives it: azimuth 0 is ahead and 90 is left,
/// elevation 90 is up. As a vector, x points ahead, y left and z up.
struct Direction {
  double azimuth_deg = 0;
  double elevation_deg = 0;

  /// With the azimuth in [0, 360). Angles are rounded to 1e-9°, so that whole degrees stay whole.
  static Direction of(const Eigen::Vector3d& vector) {
    const auto tidy = [](double angle) { return std::round(degrees(angle) * 1e9) / 1e9 + 0.0; };
    const double azimuth = tidy(std::atan2(vector.y(), vector.x()));
    return {azimuth < 0 ? azimuth + 360 : azimuth,
            tidy(std::atan2(vector.z(), std::hypot(vector.x(), vector.y())))};
  }

  [[nodiscard]] Eigen::Vector3d vector() const {
    const double azimuth = radians(azimuth_deg);
    const double elevation = radians(elevation_deg);
    return {std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation),
            std::sin(elevation)};
  }

  /// With left and right exchanged.
  [[nodiscard]] Direction mirrored() const {
    return {azimuth_deg > 0 ? 360 - azimuth_deg : 0 - azimuth_deg, elevation_deg};
  }

  friend bool operator==(const Direction&, const Direction&) = default;

  friend std::ostream& operator<<(std::ostream& stream, const Direction& direction) {
    return stream << '(' << direction.azimuth_deg << ", " << direction.elevation_deg << ')';
  }
};

using Directions = std::vector<Direction>;

/// Directions closer than this are one direction.
inline constexpr double same_direction_deg = 0.02;

/// The angle between two unit vectors that lie `chord` apart.
inline double chord_to_degrees(double chord) {
  return degrees(2 * std::asin(std::min(chord / 2, 1.0)));
}

inline double angle_deg(const Direction& a, const Direction& b) {
  return chord_to_degrees((a.vector() - b.vector()).norm());
}

inline Directions mirrored(Directions directions) {
  for (Direction& direction : directions) direction = direction.mirrored();
  return directions;
}

/// Unit vectors, [directions, 3]. Each coordinate is contiguous, which suits SIMD.
using Points = Eigen::Matrix<double, Eigen::Dynamic, 3>;

inline Points points_of(const Directions& directions) {
  Points points(directions.size(), 3);
  for (Index row = 0; row < points.rows(); ++row) {
    const Eigen::Vector3d point = directions[row].vector();
    for (int axis = 0; axis < 3; ++axis) points(row, axis) = point[axis];
  }
  return points;
}

/// The straight-line distance between each pair: [rows of a, rows of b].
inline MatrixD chords(const Points& a, const Points& b) {
  MatrixD result(a.rows(), b.rows());
  for (Index row = 0; row < a.rows(); ++row) {
    const auto gap = [&](int axis) {
      return (Eigen::ArrayXd::Map(b.data() + axis * b.rows(), b.rows()) - a(row, axis)).square();
    };
    Eigen::ArrayXd::Map(result.data() + row * b.rows(), b.rows()) =
        (gap(0) + gap(1) + gap(2)).sqrt();
  }
  return result;
}

}  // namespace hrtfup

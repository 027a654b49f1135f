#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include <hrtfup/models/upsampler/sites.hpp>

/// Where to measure: one direction after another, each the one that most lowers the expected LSD.
namespace hrtfup {

struct PlanRequest {
  static constexpr Index max_count = 100;

  Index count;
  double lowest_deg = -45;  ///< The elevations that the loudspeaker can reach.
  double highest_deg = 90;
  Directions have = {};  ///< Already measured.
};

namespace upsampler {

namespace detail {

/// Round angles that a person can find, 15° apart or more. The range's ends are among them.
inline Directions round_directions(double lowest_deg, double highest_deg) {
  std::set<double> elevations{lowest_deg, highest_deg};
  for (const double elevation : angle_range(-90, 90, 15)) elevations.insert(elevation);
  Directions directions;
  for (const double elevation : elevations) {
    const int step = std::abs(elevation) <= 45 ? 15 : 30 * (std::abs(elevation) <= 60 ? 1 : 3);
    directions = directions + rings(angle_range(0, 359, step), {elevation});
  }
  return directions;
}

/// The covariances among some points, for each ear, layer and band, as measurements are added.
class Forecast {
 public:
  Forecast(const Prior& prior, const Directions& points) {
    for (const Directions& frame : {points, mirrored(points)}) {
      const Sites sites(*prior.nodes, frame);
      const Kernel kernel(sites, sites);
      for (const auto& layer : prior.spectra) {
        for (std::size_t band = 0; band < bands().size(); ++band) {
          const SiteCovariance at_sites(layer[band], sites);
          const auto& share = bands()[band].share.weights;
          covariances_.emplace_back(kernel(at_sites, at_sites) *
                                    Complex(std::reduce(share.begin(), share.end())));
        }
      }
    }
  }

  void measure(Index point) {
    parallel_for(std::ssize(covariances_), [&](Index each) {
      MatrixC& covariance = covariances_[each];
      const MatrixC own = covariance.row(point);
      const float variance = with_nugget(covariance, point);
      for (Index row = 0; row < covariance.rows(); ++row)
        covariance.row(row) -= std::conj(own(row)) / variance * own;
    });
  }

  /// For each point, how much measuring it lowers the sum over points of `importance` · deviation.
  [[nodiscard]] Eigen::VectorXf gains(std::vector<float> importance) const {
    const Index count = std::ssize(importance);
    for (Index point = 0; point < count; ++point) {
      float variance = 1e-3F;
      for (const MatrixC& covariance : covariances_)
        variance += std::abs(covariance(point, point).real());
      importance[point] /= std::sqrt(variance);
    }
    Eigen::RowVectorXf by_part(2 * count);  // real and imaginary
    for (Index part = 0; part < by_part.size(); ++part) by_part[part] = importance[part / 2];
    Eigen::VectorXf result = Eigen::VectorXf::Zero(count);
    parallel_for(count, [&](Index point) {
      for (const MatrixC& covariance : covariances_) {
        const float explained = parts(covariance).row(point).cwiseAbs2().dot(by_part);
        result[point] += explained / with_nugget(covariance, point);
      }
    });
    return result;
  }

 private:
  static float with_nugget(const MatrixC& covariance, Index point) {
    return 1.005F * std::abs(covariance(point, point).real()) + 1e-6F;
  }

  std::vector<MatrixC> covariances_;
};

}  // namespace detail

inline Directions plan(const Prior& prior, const PlanRequest& request) {
  const auto& [count, lowest_deg, highest_deg, have] = request;
  require(count >= 1 && count <= PlanRequest::max_count, "a plan has 1 to ", PlanRequest::max_count,
          " directions, not ", count);
  require(lowest_deg >= -90 && lowest_deg <= highest_deg && highest_deg <= 90, "the elevations ",
          lowest_deg, " to ", highest_deg, " are not a range within -90 to 90");
  check_directions(have);
  const Directions round = detail::round_directions(lowest_deg, highest_deg);
  const Directions points = round + pick(have, spread_subset(have, PlanRequest::max_count));

  std::vector<float> importance(points.size());
  std::vector<Index> open;
  for (Index point = 0; point < std::ssize(round); ++point) {
    const double elevation_deg = round[point].elevation_deg;
    // Few sounds come from below, and the ends of the range are extra rings.
    if (std::fmod(elevation_deg, 15) == 0) importance[point] = elevation_deg < -45 ? 0.2F : 1;
    const auto is_here = [&](const Direction& other) { return angle_deg(other, round[point]) < 3; };
    if (elevation_deg >= lowest_deg && elevation_deg <= highest_deg &&
        std::ranges::none_of(have, is_here))
      open.push_back(point);
  }
  require(count <= std::ssize(open), "those elevations leave only ", open.size(),
          " unmeasured directions at round angles; ask for fewer, or widen the range");

  detail::Forecast forecast(prior, points);
  for (Index point = std::ssize(round); point < std::ssize(points); ++point)
    forecast.measure(point);
  Directions chosen;
  while (std::ssize(chosen) < count) {
    const Eigen::VectorXf gains = forecast.gains(importance);
    // Mirror images tie but for rounding, which must not decide.
    const auto best = std::ranges::max_element(open, {}, [&](Index point) {
      return gains[point] * (points[point].azimuth_deg <= 180 ? 1.001F : 1);
    });
    chosen.push_back(points[*best]);
    forecast.measure(*best);
    open.erase(best);
  }
  return chosen;
}

}  // namespace upsampler
}  // namespace hrtfup

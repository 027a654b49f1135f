#pragma once

#include <vector>

#include <hrtfup/hrtf/measurements.hpp>
#include <hrtfup/sphere/kriging.hpp>

/// Takes a method's estimate, which has its own directions and the models' frequency axis, to the
/// directions asked for and the input's own bins, and makes it pass through the measurements.
namespace hrtfup {

/// How far the measurements near a direction override the estimate there: Shepard's weights,
/// beside a constant weight for the estimate. They are 1 at a measurement and fall smoothly to 0,
/// so that a measured direction never stands out from its surroundings.
class Influence {
 public:
  struct Share {
    Index measurement;
    float weight;
  };

  explicit Influence(const Directions& measured) : search_(measured) {}

  [[nodiscard]] std::vector<Share> at(const Direction& target) const {
    constexpr Index most = 12;
    constexpr double half_weight_deg = 8;
    double reach_deg = 30;
    const auto near = search_.nearest(target, most, reach_deg);
    if (near.empty()) return {};
    if (near.front().angle_deg < same_direction_deg) return {{near.front().index, 1}};
    // The last to be found has no weight, so nothing jumps when another takes its place.
    if (std::ssize(near) == most) reach_deg = near.back().angle_deg;
    std::vector<Share> shares;
    float total = 1;
    for (const auto& [index, angle_deg] : near) {
      const double closeness = half_weight_deg * (1 / angle_deg - 1 / reach_deg);
      shares.push_back({index, static_cast<float>(closeness * closeness)});
      total += shares.back().weight;
    }
    for (Share& share : shares) share.weight /= total;
    return shares;
  }

 private:
  NeighbourSearch search_;
};

namespace detail {

/// From the models' axis to `frequencies_hz`. Above the trusted bins, each direction keeps its
/// level in their top fifth, which carries the head's shadow on.
inline Hrtf to_own_bins(Hrtf estimate, const Eigen::ArrayXd& frequencies_hz, Index trusted) {
  for (MatrixF& ear : estimate.magnitude_db) {
    MatrixF known(ear.rows(), trusted + 1);
    known.middleCols(0, trusted) = ear.middleCols(0, trusted);
    for (Index row = 0; row < ear.rows(); ++row)
      known(row, trusted) = mean_in_row(ear, row, trusted - trusted / 5, trusted / 5);
    ear = read_between_bins(known, frequencies_hz / model_axis::step_hz - 1);
  }
  return estimate;
}

/// What the measurements hold beyond `table`, whose last rows are the measured directions.
inline MatrixF missed_by(const MatrixF& table, const Measurements& measured) {
  const MatrixF estimated =
      table.middleRows(table.rows() - measured.on_own_bins.size(), measured.on_own_bins.size());
  return measured.on_own_bins.table() - estimated;
}

/// Where the estimate knows nothing, below and above the trusted bins, interpolates what it misses
/// at the measurements over the whole sphere.
inline void fill_untrusted_bins(MatrixF& table, const Directions& directions,
                                const Measurements& measured) {
  const Eigen::ArrayXd frequencies_hz = bin_frequencies_hz(measured.taps, measured.rate_hz);
  const double top_hz = model_axis::frequency_hz(measured.trusted_bins() - 1);
  std::vector<Index> columns;
  for (Index column = 0; column + 1 < table.cols(); ++column) {
    const double hz = frequencies_hz[column % frequencies_hz.size()];
    if (hz < 0.99 * model_axis::step_hz || hz > top_hz + 1) columns.push_back(column);
  }
  const Kriging broadly(measured.directions(), 400);
  const MatrixF fill = broadly(pick_columns(missed_by(table, measured), columns), directions);
  for (Index row = 0; row < fill.rows(); ++row) {
    for (Index i = 0; i < fill.cols(); ++i) table(row, columns[i]) += fill(row, i);
  }
}

}  // namespace detail

inline Hrtf complete(const Hrtf& estimate, const Measurements& measured,
                     const Directions& targets) {
  const Directions all = targets + measured.directions();
  MatrixF table = detail::to_own_bins(regrid(estimate, all),
                                      bin_frequencies_hz(measured.taps, measured.rate_hz),
                                      measured.trusted_bins())
                      .table();
  if (measured.directions().empty()) return Hrtf::from_table(targets, table);
  detail::fill_untrusted_bins(table, all, measured);

  const MatrixF missed = detail::missed_by(table, measured);
  const Influence influence(measured.directions());
  table.conservativeResize(std::ssize(targets), Eigen::NoChange);
  parallel_for(table.rows(), [&](Index row) {
    for (const auto& share : influence.at(targets[row])) {
      table.row(row) += share.weight * missed.row(share.measurement);
    }
  });
  return Hrtf::from_table(targets, table);
}

}  // namespace hrtfup

#pragma once

#include <array>
#include <utility>
#include <vector>

#include <hrtfup/hrtf/hrir_set.hpp>
#include <hrtfup/sphere/kriging.hpp>

namespace hrtfup {

/// What a method sees and returns: magnitudes and ITDs by direction. The frequency of each bin
/// follows from the context: a set's own FFT bins, or the models' axis.
struct Hrtf {
  Directions directions;
  std::array<MatrixF, 2> magnitude_db;  ///< Left, then right: [directions, bins].
  Eigen::VectorXf itd_us;               ///< Positive where the left ear hears first.

  [[nodiscard]] Index size() const { return std::ssize(directions); }
  [[nodiscard]] Index bins() const { return magnitude_db[left_ear].cols(); }

  /// Everything in one matrix, [directions, left bins | right bins | ITD], for whatever treats
  /// all columns alike.
  [[nodiscard]] MatrixF table() const {
    MatrixF result(size(), 2 * bins() + 1);
    for (const int ear : both_ears) result.middleCols(ear * bins(), bins()) = magnitude_db[ear];
    result.col(2 * bins()) = itd_us;
    return result;
  }

  static Hrtf from_table(Directions directions, const MatrixF& table) {
    const Index bins = table.cols() / 2;
    return {std::move(directions),
            {table.middleCols(0, bins), table.middleCols(bins, bins)},
            table.col(2 * bins)};
  }

  [[nodiscard]] Hrtf select(const std::vector<Index>& rows) const {
    return {pick(directions, rows),
            {pick_rows(magnitude_db[left_ear], rows), pick_rows(magnitude_db[right_ear], rows)},
            pick_rows(itd_us, rows)};
  }

  /// The same head, seen in a mirror.
  [[nodiscard]] Hrtf mirrored() const {
    return {
        hrtfup::mirrored(directions), {magnitude_db[right_ear], magnitude_db[left_ear]}, -itd_us};
  }

  void add_level(float gain_db) {
    for (MatrixF& ear : magnitude_db) {
      for (float& level_db : elements(ear)) level_db += gain_db;
    }
  }
};

/// Rows of `values` at other directions: copied if all are among `nodes`, else interpolated.
inline MatrixF regrid(const MatrixF& values, const Directions& nodes, const Directions& targets) {
  const NeighbourSearch search(nodes);
  std::vector<Index> rows;
  for (const Direction& target : targets) {
    const auto same = search.nearest(target, 1, same_direction_deg);
    if (same.empty()) return Kriging(nodes)(values, targets);
    rows.push_back(same.front().index);
  }
  return pick_rows(values, rows);
}

inline Hrtf regrid(const Hrtf& hrtf, const Directions& targets) {
  return Hrtf::from_table(targets, regrid(hrtf.table(), hrtf.directions, targets));
}

/// Each row read at fractional `positions`, linearly, with the ends held.
inline MatrixF read_between_bins(const MatrixF& rows, const Eigen::ArrayXd& positions) {
  const Index last = rows.cols() - 1;
  std::vector<Index> below;
  std::vector<float> share;
  for (const double position : elements(positions)) {
    const double held = std::clamp(position, 0.0, static_cast<double>(last));
    below.push_back(std::min(static_cast<Index>(held), last - 1));
    share.push_back(static_cast<float>(held - static_cast<double>(below.back())));
  }
  MatrixF result(rows.rows(), positions.size());
  for (Index row = 0; row < rows.rows(); ++row) {
    for (Index bin = 0; bin < positions.size(); ++bin) {
      const float low = rows(row, below[bin]);
      result(row, bin) = low + share[bin] * (rows(row, below[bin] + 1) - low);
    }
  }
  return result;
}

/// Averages the rows that share a direction, such as a pole that is listed for every azimuth.
inline Hrtf merge_repeats(const Hrtf& hrtf) {
  const NeighbourSearch search(hrtf.directions);
  MatrixF table = hrtf.table();
  std::vector<float> counts(hrtf.size(), 1);
  std::vector<Index> kept;
  for (Index row = 0; row < hrtf.size(); ++row) {
    if (counts[row] == 0) continue;
    kept.push_back(row);
    for (const auto& repeat :
         search.nearest(hrtf.directions[row], hrtf.size(), same_direction_deg)) {
      if (repeat.index <= row || counts[repeat.index] == 0) continue;
      table.row(row) += table.row(repeat.index);
      counts[row] += std::exchange(counts[repeat.index], 0.0F);
    }
    table.row(row) /= counts[row];
  }
  return Hrtf::from_table(pick(hrtf.directions, kept), pick_rows(table, kept));
}

}  // namespace hrtfup

#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include <hrtfup/hrtf/database.hpp>
#include <hrtfup/models/upsampler/prior.hpp>

/// Databases with different grids, brought onto the prior's nodes.
namespace hrtfup::upsampler {

/// The grid's left half and its mirror image, with directions added wherever it leaves a gap.
inline Directions nodes_for(const Directions& grid) {
  constexpr Index most_kept = 900;
  Directions left;
  Directions right;
  const auto add = [&](const Direction& direction) {
    const double leftness = direction.vector().y();
    if (std::abs(leftness) < 0.01) {
      left.push_back({direction.vector().x() < -1e-9 ? 180.0 : 0.0, direction.elevation_deg});
    } else if (leftness > 0) {
      left.push_back(direction);
      right.push_back(direction.mirrored());
    }
  };
  for (const Direction& direction : pick(grid, spread_subset(grid, most_kept))) add(direction);
  const NeighbourSearch kept(left + right + Directions{grid.front()});
  for (const Direction& probe : even_grid(400)) {
    if (kept.nearest(probe).angle_deg > 9) add(probe);
  }
  return left + right;
}

/// One database on the nodes. Nodes that it did not measure are extrapolated.
struct Rig {
  /// For each listener, each ear as a left ear: [nodes, the models' bins in dB | cues].
  std::vector<std::array<MatrixF, 2>> listeners;
  std::vector<float> coverage;  ///< By node: 1 amid measurements, falling to almost 0 in a gap.
  std::vector<Index> covered;   ///< The nodes amid measurements.

  Rig(const Database& database, const Nodes& nodes) : listeners(database.listeners.size()) {
    parallel_for(std::ssize(listeners), [&](Index each) {
      const Hrtf hrtf = regrid(database.listeners[each].hrtf, nodes.directions());
      const std::array frames{hrtf, hrtf.mirrored().select(nodes.mirror())};
      for (const int side : both_ears) {
        MatrixF& ear = listeners[each][side];
        ear.resize(nodes.size(), model_axis::bins + cue_count);
        const auto& [own_db, other_db] = frames[side].magnitude_db;
        ear << own_db, frames[side].itd_us, contrasts_db(own_db, other_db);
      }
    });
    const NeighbourSearch measured(database.listeners.front().hrtf.directions);
    for (Index node = 0; node < nodes.size(); ++node) {
      const Direction& direction = nodes.directions()[node];
      const double gap_deg = std::max(measured.nearest(direction).angle_deg,
                                      measured.nearest(direction.mirrored()).angle_deg);
      coverage.push_back(
          static_cast<float>(std::exp(-std::pow(std::max(gap_deg - 8, 0.0) / 12, 2)) + 1e-3));
      if (gap_deg < 8) covered.push_back(node);
    }
    require(covered.size() >= 50, database.name, ": its directions leave most of the sphere bare");
  }

  /// [nodes, the prior's bins | cues].
  static MatrixF prior_columns(const MatrixF& ear) {
    MatrixF result = ear.leftCols(bins + cue_count);
    result.rightCols(cue_count) = ear.rightCols(cue_count);
    return result;
  }

  /// Both ears of a listener, at some of the nodes.
  [[nodiscard]] Hrtf hrtf(Index listener, const Nodes& nodes,
                          const std::vector<Index>& rows) const {
    const MatrixF left = pick_rows(listeners[listener][left_ear], rows);
    const MatrixF right = pick_rows(listeners[listener][right_ear], pick(nodes.mirror(), rows));
    return {pick(nodes.directions(), rows),
            {left.leftCols(model_axis::bins), right.leftCols(model_axis::bins)},
            left.col(model_axis::bins)};
  }
};

struct Population {
  std::shared_ptr<const Nodes> nodes;
  std::vector<Rig> rigs;

  /// The nodes follow the first database's grid.
  explicit Population(const std::vector<Database>& databases)
      : nodes(std::make_shared<Nodes>(
            nodes_for(databases.front().listeners.front().hrtf.directions))) {
    for (const Database& database : databases) rigs.emplace_back(database, *nodes);
  }
};

}  // namespace hrtfup::upsampler

#pragma once

#include <array>
#include <cmath>
#include <vector>

#include <hrtfup/models/upsampler/posterior.hpp>

/// What the refining network sees of one ear at one direction.
namespace hrtfup::upsampler {

/// The network takes this many bins as one position, which makes it four times cheaper.
inline constexpr Index patch = 4;
inline constexpr Index patches = bins / patch;
inline constexpr Index bin_features = 14;
inline constexpr Index context_features = 12 + cue_count;
inline constexpr Index features = patch * bin_features + context_features;

/// Row 2n is the left ear at node n, and row 2n + 1 the right ear at that same direction.
struct RefinerInput {
  MatrixF values;          ///< [rows, patches · features].
  MatrixF estimate_db;     ///< [rows, bins]: the posterior's.
  MatrixF spread_db;       ///< [rows, bins]: the unit of the network's correction.
  Eigen::VectorXf itd_us;  ///< By node, from the cues' regression, like the next.
  Eigen::VectorXf ild_db;  ///< Broadband, with the chain's colouring.
};

namespace detail {

/// One ear's features, [targets, bins] each, that need nothing from the other ear.
struct EarFeatures {
  EarEstimate estimate;
  MatrixF shape_db;           ///< The mean's own pattern at the target.
  MatrixF near_deviation_db;  ///< The measurements, weighted towards the nearest.
  MatrixF near_shape_db;
  MatrixF near_noise_db;
  MatrixF average_deviation_db;
  std::vector<float> nearest_chord;
  MatrixF near_point;     ///< [targets, 3].
  MatrixF uncoloured_db;  ///< The estimate without the chain's level and colouring.
  MatrixF mean_cues;      ///< [targets, cues].
};

inline EarFeatures ear_features(const Posterior& posterior, int side, const Sites& targets) {
  const Ear& ear = posterior.ear(side);
  const Kernel towards(targets, ear.sites);
  MatrixF shapes = posterior.mean(side).leftCols(bins);
  const MatrixF common = shapes.colwise().mean();
  for (Index node = 0; node < shapes.rows(); ++node) shapes.row(node) -= common.row(0);

  std::vector<float> nearest;
  MatrixF near = towards.chords();
  for (Index target = 0; target < near.rows(); ++target) {
    nearest.push_back(near.row(target).minCoeff());
    for (float& weight : near.row(target)) weight = std::pow(weight + 0.05F, -4.0F);
    near.row(target) /= near.row(target).sum();
  }
  const MatrixF evenly = MatrixF::Constant(1, near.cols(), 1 / static_cast<float>(near.cols() + 1));
  const MatrixF& deviation = posterior.measured_deviation_db(side);
  EarEstimate estimate = posterior.spectra(side, targets, towards);
  const MatrixF mean = targets.read(posterior.mean(side));
  MatrixF uncoloured_db = mean.leftCols(bins) + estimate.deviation_db;
  return {std::move(estimate),
          targets.read(shapes),
          product(near, deviation),
          product(near, ear.sites.read(shapes)),
          product(near, ear.noise_db2).cwiseSqrt(),
          product(evenly, deviation),
          nearest,
          product(near, MatrixF(ear.sites.points().cast<float>())),
          std::move(uncoloured_db),
          mean.rightCols(cue_count)};
}

/// [targets, cues] in the frame of each ear: what the cues' regression says that the spectra's does
/// not. For the ITD, that is all of its deviation from the mean.
inline std::array<MatrixF, 2> cue_gaps(const MatrixF& cues, const std::array<EarFeatures, 2>& ears,
                                       const std::vector<Index>& mirror) {
  std::array gaps{cues, pick_rows(cues, mirror)};
  gaps[right_ear].leftCols(interaural_cues) *= -1;
  for (const int side : both_ears) {
    gaps[side].col(0) -= ears[side].mean_cues.col(0);
    gaps[side].rightCols(contrast_count) -=
        contrasts_db(ears[side].uncoloured_db, pick_rows(ears[1 - side].uncoloured_db, mirror));
  }
  return gaps;
}

}  // namespace detail

/// `rows` are nodes, and `mirror` gives the place among them of each one's mirror image.
inline RefinerInput refiner_input(const Posterior& posterior, const Nodes& nodes,
                                  const std::vector<Index>& rows,
                                  const std::vector<Index>& mirror) {
  const Sites targets(nodes, rows);
  std::array<detail::EarFeatures, 2> ears;
  parallel_for(2, [&](Index side) {
    ears[side] = detail::ear_features(posterior, static_cast<int>(side), targets);
  });

  const MatrixF cues = posterior.cues(targets, mirror);
  const std::array gaps = detail::cue_gaps(cues, ears, mirror);
  const MeasuringChain& chain = posterior.chain();
  const Index count = 2 * targets.size();
  RefinerInput input{MatrixF(count, patches * features), MatrixF(count, bins), MatrixF(count, bins),
                     cues.col(0), gaps[left_ear].col(1)};
  parallel_for(count, [&](Index row) {
    const Index side = row % 2;
    const Index at = side == left_ear ? row / 2 : mirror[row / 2];
    const detail::EarFeatures& own = ears[side];
    const EarEstimate& other = ears[1 - side].estimate;
    const auto point = targets.points().row(at).cast<float>();
    std::array<float, context_features> context{
        point[0],
        point[1],
        point[2],
        own.nearest_chord[at],
        std::log(static_cast<float>(posterior.seen().size())) / 3,
        chain.mean_weights[side],
        chain.mean_weights[1 - side],
        chain.known_rig,
        chain.coloured,
        own.near_point(at, 0) - point[0],
        own.near_point(at, 1) - point[1],
        own.near_point(at, 2) - point[2]};
    for (Index cue = 0; cue < cue_count; ++cue) {  // bounded, for listeners unlike any in training
      context[context_features - cue_count + cue] =
          4 * std::tanh(gaps[side](at, cue) / (cue == 0 ? 90.0F : 3.0F));
    }
    const MatrixF whole_db = own.estimate.expected_db.row(at) + own.estimate.deviation_db.row(at);
    const float total_db = energy_db(whole_db, 0);
    float* next = &input.values(row, 0);
    for (Index bin = 0; bin < bins; ++bin) {
      const float deviation = own.estimate.deviation_db(at, bin);
      const float spread = own.estimate.spread_db(at, bin) + 0.3F;
      input.estimate_db(row, bin) = whole_db(0, bin);
      input.spread_db(row, bin) = spread;
      // Each is scaled to a deviation of about 1.
      const std::array<float, bin_features> seen{
          deviation / 3,
          own.estimate.linear_db(at, bin) - deviation,
          std::log(spread / 2),
          own.shape_db(at, bin) / 8,
          other.deviation_db(mirror[at], bin) / 3,  // the same source
          other.deviation_db(at, bin) / 3,          // the same place relative to the ear
          other.spread_db(at, bin) / spread - 1,
          own.near_deviation_db(at, bin) / 5,
          own.near_shape_db(at, bin) / 8,
          own.near_noise_db(at, bin) / 5,
          own.average_deviation_db(0, bin) / 3,
          chain.colouring_db(side, bin) / 8,
          8 * std::exp(static_cast<float>(nepers_per_db) * (whole_db(0, bin) - total_db)) - 0.5F,
          ears[1 - side].near_deviation_db(at, bin) / 5};
      next = std::ranges::copy(seen, next).out;
      if (bin % patch == patch - 1) next = std::ranges::copy(context, next).out;
    }
  });
  for (Index node = 0; node < targets.size(); ++node) {
    input.ild_db[node] +=
        energy_db(input.estimate_db, 2 * node) - energy_db(input.estimate_db, 2 * node + 1);
  }
  return input;
}

}  // namespace hrtfup::upsampler

#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <hrtfup/models/upsampler/refiner.hpp>

/// From the posterior to the estimate at every node.
namespace hrtfup::upsampler {

/// Rows are as in `RefinerInput`.
struct Refined {
  MatrixF estimate_db;
  MatrixF error_db;        ///< The standard deviation to expect.
  Eigen::VectorXf itd_us;  ///< By node.
};

namespace detail {

/// The probability that the measurements are the main rig's, uncoloured. The prior knows that case
/// so well that half of the network's correction is its training listeners' peculiarities.
inline float familiarity(const MeasuringChain& chain) {
  return (chain.mean_weights[0] + chain.mean_weights[1]) * (1 - chain.coloured);
}

/// Moves each node's broadband ILD by `share` of the way to `ild_db`.
inline void draw_ild_towards(MatrixF& estimate_db, const Eigen::VectorXf& ild_db, float share) {
  for (Index node = 0; node < ild_db.size(); ++node) {
    const float now_db = energy_db(estimate_db, 2 * node) - energy_db(estimate_db, 2 * node + 1);
    const float step_db = share * (ild_db[node] - now_db) / 2;
    estimate_db.row(2 * node).array() += step_db;
    estimate_db.row(2 * node + 1).array() -= step_db;
  }
}

}  // namespace detail

template <class T, class B>
Refined refine(const Refiner<T, B>& refiner, const Prior& prior, const Posterior& posterior) {
  const Nodes& nodes = *prior.nodes;
  RefinerInput input = refiner_input(posterior, nodes, indices(nodes.size()), nodes.mirror());
  const float familiar = detail::familiarity(posterior.chain());
  const float share = 1 - 0.5F * familiar;
  parallel_chunks(input.values.rows(), [&](Chunk chunk) {
    constexpr Index block = 16;  // rows at a time, so that the layers' results stay in cache
    const NoGradient no_gradient;
    [[maybe_unused]] const typename B::Workspace workspace;
    for (Index first = chunk.begin; first < chunk.end; first += block) {
      const Index rows = std::min(block, chunk.end - first);
      const auto values = elements(std::as_const(input.values))
                              .subspan(first * patches * features, rows * patches * features);
      const auto output = refiner(Tensor<T, B>::from({rows, patches, features}, values));
      const auto correction = output.correction.to_host();
      const auto log_error = output.log_error.to_host();
      for (Index i = 0; i < rows * bins; ++i) {
        float& spread_db = input.spread_db(first * bins + i);
        input.estimate_db(first * bins + i) +=
            share * spread_db * static_cast<float>(correction[i]);
        spread_db *= std::exp(static_cast<float>(log_error[i]));
      }
    }
  });
  if (detail::contrast_errors.front().is_heard(posterior.seen().trusted_bins))
    detail::draw_ild_towards(input.estimate_db, input.ild_db, 0.45F * familiar);
  return {std::move(input.estimate_db), std::move(input.spread_db), std::move(input.itd_us)};
}

}  // namespace hrtfup::upsampler

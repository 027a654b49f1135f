#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <hrtfup/train/low_rank.hpp>
#include <hrtfup/train/population.hpp>

namespace hrtfup::upsampler {

/// Listener number n of each rig is in fold n % `fold_count`.
inline constexpr Index fold_count = 8;

/// The weight of a listener from any rig but the first. They steady the covariance, but each rig
/// has errors of its own.
inline constexpr float guest_weight = 0.3F;
inline constexpr float guest_cue_weight = 0.02F;

/// By layer; see `Covariance::taper`.
inline constexpr std::array<float, layer_count> spectral_tapers{0.1F, 0.1F, 0.15F, 0.15F, 0.3F};
inline constexpr float cue_taper = 0.03F;

inline constexpr Index covariance_rank = 64;

namespace detail {

/// Each rig's left and right means without fold `left_out`. Part of their difference is chance, so
/// they are drawn together by as much as a few more listeners would.
inline std::vector<MatrixF> rig_means(const Population& population, Index left_out) {
  std::vector<MatrixF> means;
  for (const Rig& rig : population.rigs) {
    const MatrixF zero = MatrixF::Zero(population.nodes->size(), bins + cue_count);
    std::array sums{zero, zero};
    float count = 0;
    for (Index each = 0; each < std::ssize(rig.listeners); ++each) {
      if (each % fold_count == left_out) continue;
      for (const int side : both_ears) sums[side] += Rig::prior_columns(rig.listeners[each][side]);
      ++count;
    }
    const float own = (1 + count / (count + 9)) / 2;
    for (const int side : both_ears)
      means.emplace_back((own * sums[side] + (1 - own) * sums[1 - side]) / count);
  }
  return means;
}

/// Where a rig has a gap, its means follow the shape of the widest rig's.
inline std::vector<MatrixF> with_gaps_filled(std::vector<MatrixF> means,
                                             const Population& population) {
  const auto reach = [](const Rig& rig) { return rig.covered.size(); };
  const Index first =
      2 * (std::ranges::max_element(population.rigs, {}, reach) - population.rigs.begin());
  const MatrixF widest = (means[first] + means[first + 1]) / 2;
  const Directions& nodes = population.nodes->directions();
  for (std::size_t each = 0; each < means.size(); ++each) {
    const auto& covered = population.rigs[each / 2].covered;
    means[each] = widest + regrid(pick_rows<MatrixF>(means[each] - widest, covered),
                                  pick(nodes, covered), nodes);
  }
  return means;
}

/// One ear's deviation from its rig's mean, times its weight at each node.
struct Sample {
  Index fold;
  std::vector<float> weights;
  Layers layers;
};

inline std::vector<Sample> samples_of(const Population& population) {
  const auto means = rig_means(population, -1);
  std::vector<Sample> samples;
  for (std::size_t number = 0; number < population.rigs.size(); ++number) {
    const Rig& rig = population.rigs[number];
    const Index first = std::ssize(samples);
    samples.resize(samples.size() + 2 * rig.listeners.size());
    parallel_for(2 * std::ssize(rig.listeners), [&](Index ear) {
      const MatrixF deviation =
          Rig::prior_columns(rig.listeners[ear / 2][ear % 2]) - means[2 * number + ear % 2];
      Sample& sample = samples[first + ear];
      sample = {ear / 2 % fold_count, rig.coverage, split_layers(deviation, Form::root)};
      for (Index node = 0; node < deviation.rows(); ++node) {
        if (number > 0) sample.weights[node] *= guest_weight;
        for (MatrixC& layer : sample.layers)
          parts(layer).row(node) *= std::sqrt(sample.weights[node]);
      }
    });
  }
  return samples;
}

/// The covariance of `columns_of(sample)` without each fold in turn, and last with all.
inline std::vector<Covariance> fold_covariances(
    const std::vector<Sample>& samples, float taper,
    const std::function<MatrixC(const Sample&)>& columns_of) {
  const Index nodes = std::ssize(samples.front().weights);
  std::vector<MatrixC> sums(fold_count + 1, MatrixC::Zero(nodes, nodes));
  MatrixF weights = MatrixF::Zero(fold_count + 1, nodes);
  for (Index fold = 0; fold < fold_count; ++fold) {
    std::vector<MatrixC> pieces;
    for (const Sample& sample : samples) {
      if (sample.fold != fold) continue;
      pieces.push_back(columns_of(sample));
      weights.row(fold) += MatrixF::Map(sample.weights.data(), 1, nodes);
    }
    const Index width = pieces.front().cols();
    MatrixC joined(nodes, width * std::ssize(pieces));
    for (Index i = 0; i < std::ssize(pieces); ++i) joined.middleCols(i * width, width) = pieces[i];
    sums[fold] = times_adjoint(joined, joined);
  }
  MatrixC total = MatrixC::Zero(nodes, nodes);
  for (const MatrixC& sum : sums) total += sum;
  const MatrixF total_weight = weights.colwise().sum();

  std::vector<Covariance> covariances;
  for (Index fold = 0; fold <= fold_count; ++fold) {
    MatrixC covariance = total - sums[fold];
    const MatrixF scale = (total_weight - weights.row(fold)).array().rsqrt();
    for (Index i = 0; i < nodes; ++i) {
      for (Index j = 0; j < nodes; ++j) covariance(i, j) *= scale(0, i) * scale(0, j);
    }
    covariances.push_back(low_rank(covariance, covariance_rank));
    covariances.back().taper = taper;
  }
  return covariances;
}

/// [ears, nodes · cues]: deviations outside fold `left_out`, so weighted that their products sum to
/// the covariance.
inline MatrixF cue_deviations(const Population& population, Index left_out) {
  const auto means = rig_means(population, -1);
  const Index nodes = population.nodes->size();
  std::vector<float> values;
  std::vector<float> totals(nodes);
  for (std::size_t number = 0; number < population.rigs.size(); ++number) {
    const Rig& rig = population.rigs[number];
    for (Index ear = 0; ear < 2 * std::ssize(rig.listeners); ++ear) {
      if (ear / 2 % fold_count == left_out) continue;
      const MatrixF deviation = rig.listeners[ear / 2][ear % 2].rightCols(cue_count) -
                                means[2 * number + ear % 2].rightCols(cue_count);
      for (Index node = 0; node < nodes; ++node) {
        const float weight = rig.coverage[node] * (number > 0 ? guest_cue_weight : 1);
        totals[node] += weight;
        for (const float value : deviation.row(node)) values.push_back(std::sqrt(weight) * value);
      }
    }
  }
  MatrixF result =
      MatrixF::Map(values.data(), std::ssize(values) / (nodes * cue_count), nodes * cue_count);
  for (Index column = 0; column < result.cols(); ++column)
    result.col(column) /= std::sqrt(totals[column / cue_count]);
  return result;
}

/// Gives `prior` the covariances of the cues, with components that all of them share.
inline void fit_cues(Prior& prior, const Population& population, Index left_out) {
  const Index nodes = population.nodes->size();
  MatrixF deviations = cue_deviations(population, left_out);
  const MatrixF variances = deviations.colwise().squaredNorm();
  // The units in which the cues compete for components.
  const std::array<float, cue_count> units{20, 1, 0.6F, 1, 1, 2};
  for (Index column = 0; column < deviations.cols(); ++column)
    deviations.col(column) /= units[column % cue_count];
  const MatrixC samples = convert<Complex>(deviations);
  const MatrixC factors = strongest_factors(
      samples.cols(), covariance_rank,
      [&](const MatrixC& rows) { return times(times_adjoint(rows, samples), samples); });
  for (Index cue = 0; cue < cue_count; ++cue) {
    std::vector<Index> rows = indices(nodes);
    for (Index& row : rows) row = row * cue_count + cue;
    Covariance& covariance = cue == 0 ? prior.itd : prior.contrasts[cue - 1];
    covariance = {pick_rows(factors, rows), pick_rows<MatrixF>(variances.transpose(), rows),
                  cue_taper};
    parts(covariance.factors) *= units[cue];
  }
}

}  // namespace detail

/// A prior without each fold in turn, and last the prior of all listeners. Each rig needs at least
/// `fold_count` listeners.
inline std::vector<Prior> fit_priors(const Population& population) {
  const auto samples = detail::samples_of(population);
  std::vector<Prior> priors;
  for (Index fold = 0; fold <= fold_count; ++fold) {
    priors.emplace_back().nodes = population.nodes;
    priors.back().rig_means =
        detail::with_gaps_filled(detail::rig_means(population, fold), population);
    detail::fit_cues(priors.back(), population, fold);
    for (auto& layer : priors.back().spectra) layer.resize(bands().size());
  }
  parallel_for(layer_count * std::ssize(bands()), [&](Index number) {
    const Index layer = number / std::ssize(bands());
    const Index band = number % std::ssize(bands());
    BinWeights window = bands()[band].window;
    for (float& weight : window.weights) weight = std::sqrt(weight);
    auto covariances = detail::fold_covariances(
        samples, spectral_tapers[layer],
        [&](const auto& sample) { return window.times(window.of(sample.layers[layer])); });
    for (Index fold = 0; fold <= fold_count; ++fold)
      priors[fold].spectra[layer][band] = std::move(covariances[fold]);
  });
  return priors;
}

}  // namespace hrtfup::upsampler

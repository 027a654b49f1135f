#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <hrtfup/base/simd_batch.hpp>
#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/core/random.hpp>
#include <hrtfup/eval/auditory_features.hpp>
#include <hrtfup/eval/polar_errors.hpp>

/// Barumerli, Majdak, Geronazzo, Meijer, Avanzini and Baumgartner, "A Bayesian model for human
/// directional localization of broadband static sound sources" (2023).
namespace hrtfup {

/// Standard deviations. The defaults are those of HRTFformer's authors, who ran one repetition.
struct LocalisationOptions {
  double itd_noise = 0.569;  ///< In units of `perceived_itd`.
  double ild_noise_db = 1;
  double spectral_noise_db = 4;
  double prior_deg = 11.5;  ///< Of the belief that sources lie near the horizon.
  double motor_deg = 14;    ///< Of pointing; 0 for none.
  Index repetitions = 50;
  std::uint64_t seed = 1;

  void check() const {
    require(itd_noise > 0 && ild_noise_db > 0 && spectral_noise_db > 0 && prior_deg > 0 &&
                motor_deg >= 0 && repetitions > 0,
            "the localisation model's deviations and repetitions must be positive");
  }
};

/// `aim`, scattered by von Mises–Fisher noise of concentration 1 / deviation² (in radians).
inline Eigen::Vector3d scattered(const Direction& aim, double deviation_deg, Random& random) {
  if (deviation_deg == 0) return aim.vector();
  const double variance = std::pow(radians(deviation_deg), 2);
  const double along = 1 + variance * std::log1p(random.uniform() * std::expm1(-2 / variance));
  const double across = std::sqrt(std::max(1 - along * along, 0.0));
  const double bearing = random.uniform(0, 2 * std::numbers::pi);
  const Eigen::Vector3d left = Direction{aim.azimuth_deg + 90, 0}.vector();
  const Eigen::Vector3d up = Direction{aim.azimuth_deg, aim.elevation_deg + 90}.vector();
  return along * aim.vector() + across * (std::cos(bearing) * left + std::sin(bearing) * up);
}

namespace detail {

/// What as many calls of `random.normal()` give, but for rounding, in a third of the time.
inline Eigen::ArrayXd many_normals(Index count, Random& random) {
  using Lanes = SimdBatch<double>;
  constexpr Index lanes = Lanes::size;
  Eigen::ArrayXd values = Eigen::ArrayXd::Ones(count + lanes);
  Eigen::ArrayXd angles = values;
  for (Index i = 0; i < count; ++i) {
    values[i] = 1 - random.uniform();
    angles[i] = random.uniform(0, 2 * std::numbers::pi);
  }
  for (Index i = 0; i < count; i += lanes) {
    const Lanes radius = xsimd::sqrt(-2.0 * xsimd::log(Lanes::load_unaligned(&values[i])));
    (radius * xsimd::cos(Lanes::load_unaligned(&angles[i]))).store_unaligned(&values[i]);
  }
  return values.head(count);
}

}  // namespace detail

/// A listener who has learnt their own HRTF, and points to where sounds seem to come from.
class VirtualListener {
 public:
  explicit VirtualListener(const HrirSet& own, const LocalisationOptions& options = {})
      : options_(options) {
    options.check();
    check_form(own);
    check_audible(own);
    const auto [lowest, highest] =
        std::ranges::minmax(own.directions, {}, &Direction::elevation_deg);
    require(own.size() >= 100 && highest.elevation_deg - lowest.elevation_deg >= 60,
            "the localisation model needs 100 directions or more, over at least 60° of elevation");
    for (const Direction& direction : even_grid(2112)) {
      if (direction.elevation_deg >= lowest.elevation_deg) candidates_.push_back(direction);
    }
    const MatrixD features = in_deviations(auditory_features(own));
    const MatrixD templates = smoothed(features, own.directions);
    templates_ = convert<float>(templates).transpose();
    log_priors_.resize(templates.rows());
    for (Index row = 0; row < templates.rows(); ++row) {
      const double elevation = candidates_[row].elevation_deg / options.prior_deg;
      log_priors_[row] =
          static_cast<float>(-(templates.row(row).squaredNorm() + elevation * elevation) / 2);
    }
    own_scores_ = experiment(features, own.directions);
  }

  /// With their own HRTF: the floor for any other.
  [[nodiscard]] const LocalisationScores& own_scores() const { return own_scores_; }

  /// With a source at each direction of `heard`, which should be those of their own. Every call
  /// draws the same noise, so that differences between HRTFs stand out.
  [[nodiscard]] LocalisationScores localise(const HrirSet& heard) const {
    check_form(heard);
    check_audible(heard);
    return experiment(in_deviations(auditory_features(heard)), heard.directions);
  }

 private:
  [[nodiscard]] MatrixD in_deviations(MatrixD features) const {
    features.col(0) /= options_.itd_noise;
    features.col(1) /= options_.ild_noise_db;
    features.rightCols(features.cols() - 2) /= options_.spectral_noise_db;
    return features;
  }

  /// The Auditory Modeling Toolbox's template: order 15, with a ridge on the orders above 2.
  [[nodiscard]] MatrixD smoothed(const MatrixD& features, const Directions& directions) const {
    constexpr Index order = 15;
    const MatrixD basis = harmonics(directions, order);
    MatrixD normal = product(basis.transpose(), basis);
    for (Index i = 0; i < normal.rows(); ++i) normal(i, i) += i < harmonic_count(2) ? 1e-6 : 4;
    return product(harmonics(candidates_, order),
                   Cholesky(normal).solve(product(basis.transpose(), features)));
  }

  /// −|x − t|²/2 is x · t − |t|²/2 and a term without t, so one product ranks all the candidates.
  [[nodiscard]] std::vector<Eigen::Vector3d> responses(const MatrixD& features, Index row) const {
    Random random(options_.seed, row);
    MatrixF sensed(options_.repetitions, features.cols());
    const Eigen::ArrayXd noise = detail::many_normals(sensed.size(), random);
    for (Index trial = 0; trial < sensed.rows(); ++trial) {
      for (Index i = 0; i < sensed.cols(); ++i)
        sensed(trial, i) = static_cast<float>(features(row, i) + noise[trial * sensed.cols() + i]);
    }
    MatrixF log_posteriors = product(sensed, templates_);
    std::vector<Eigen::Vector3d> pointed;
    for (Index trial = 0; trial < sensed.rows(); ++trial) {
      auto of_trial = log_posteriors.row(trial);
      const Index best = position_of_max(elements(of_trial += log_priors_));
      pointed.push_back(scattered(candidates_[best], options_.motor_deg, random));
    }
    return pointed;
  }

  [[nodiscard]] LocalisationScores experiment(const MatrixD& features,
                                              const Directions& sources) const {
    std::vector<std::vector<Eigen::Vector3d>> pointed(sources.size());
    parallel_for(features.rows(), [&](Index row) { pointed[row] = responses(features, row); });
    PolarErrors errors;
    for (Index row = 0; row < features.rows(); ++row) {
      const Eigen::Vector3d source = sources[row].vector();
      for (const Eigen::Vector3d& response : pointed[row]) errors.add(source, response);
    }
    return errors.scores();
  }

  LocalisationOptions options_;
  Directions candidates_;
  MatrixF templates_;              ///< [features, candidates], in deviations of the noise.
  Eigen::RowVectorXf log_priors_;  ///< With −|t|²/2 added.
  LocalisationScores own_scores_{};
};

}  // namespace hrtfup

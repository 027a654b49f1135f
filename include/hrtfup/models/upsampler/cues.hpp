#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/models/upsampler/measuring_chain.hpp>

/// The ITD and the contrasts, by one regression over all of them. So a turned head shows in the ILD
/// as it does in the ITD, and the spectra tell its size where no ITD does.
namespace hrtfup::upsampler {

namespace detail {

/// Rows and columns run over the sites of the first cue, then those of the next.
class CueCovariance {
 public:
  /// With more measurements, chance correlations do more harm, and so fade more.
  CueCovariance(const Prior& prior, const Sites& sites, Index measured) {
    const auto count = static_cast<float>(measured);
    for (Index cue = 0; cue < cue_count; ++cue) {
      cues_[cue] = SiteCovariance(prior.cue(cue), sites);
      cues_[cue].taper += 0.3F * count / (count + 80);
    }
  }

  /// `kernel` joins these sites to the other's.
  [[nodiscard]] MatrixF with(const CueCovariance& other, const Kernel& kernel) const {
    constexpr float coupling = 0.85F;  // of the covariance that the population shows between cues
    const Index rows = kernel.chords().rows();
    const Index columns = kernel.chords().cols();
    MatrixF result(cue_count * rows, cue_count * columns);
    for (Index i = 0; i < cue_count; ++i) {
      for (Index j = 0; j < cue_count; ++j) {
        result.block(i * rows, j * columns, rows, columns) =
            kernel.real(cues_[i], other.cues_[j], i == j ? 1 : coupling, i == j ? 1 : 0);
      }
    }
    return result;
  }

 private:
  std::array<SiteCovariance, cue_count> cues_;
};

/// A contrast's variance is a share of the noise's in the bins that count most, and a jitter.
struct ContrastError {
  Index first_bin;
  Index bin_count;
  float share;
  float jitter_db2;

  [[nodiscard]] bool is_heard(Index trusted_bins) const {
    return first_bin + bin_count <= trusted_bins;
  }
};

inline constexpr std::array<ContrastError, contrast_count> contrast_errors{{{12, 24, 0.1F, 0.03F},
                                                                            {0, 6, 1, 0.03F},
                                                                            {6, 11, 0.3F, 0.03F},
                                                                            {0, 17, 0.3F, 0.1F},
                                                                            {12, 24, 0.6F, 0.1F}}};

/// [sites, cues].
struct CueReadings {
  MatrixF values;
  MatrixF variance;
};

/// In the frame of one ear, without the chain's colouring.
inline CueReadings read_cues(const std::array<MatrixF, 2>& uncoloured_db, const Ears& ears,
                             const Observations& seen, int side) {
  CueReadings read{MatrixF(seen.size(), cue_count), MatrixF(seen.size(), cue_count)};
  read.values.col(0) = (side == left_ear ? 1.0F : -1.0F) * seen.values.itd_us;
  read.values.rightCols(contrast_count) =
      contrasts_db(uncoloured_db[side], uncoloured_db[1 - side]);

  constexpr float jitter_us2 = 5;  // of the estimator, on clean responses
  const MatrixF noise_db2 = ears[left_ear].noise_db2 + ears[right_ear].noise_db2;
  for (Index site = 0; site < seen.size(); ++site) {
    read.variance(site, 0) = jitter_us2 + std::pow(seen.noise.itd_us[site], 2.0F);
    for (Index each = 0; each < contrast_count; ++each) {
      const ContrastError& error = contrast_errors[each];
      const float db2 = noise_db2.row(site).segment(error.first_bin, error.bin_count).mean();
      read.variance(site, 1 + each) =
          error.is_heard(seen.trusted_bins) ? error.jitter_db2 + error.share * db2 : 1e4F;
    }
  }
  return read;
}

/// [sites, cues] → [cues · sites, 1].
inline MatrixD stacked(const MatrixF& by_site) {
  MatrixD column(by_site.size(), 1);
  for (Index i = 0; i < column.size(); ++i)
    column(i) = by_site(i % by_site.rows(), i / by_site.rows());
  return column;
}

/// Noise sometimes moves the correlation's peak altogether, so a stray ITD loses its weight.
inline void discount_strays(MatrixD& covariance, const MatrixD& deviation,
                            const Eigen::VectorXf& errors_us) {
  const Index count = errors_us.size();
  const MatrixD precision =
      Cholesky(covariance.topLeftCorner(count, count)).solve(MatrixD::Identity(count, count));
  const MatrixD solved = product(precision, deviation.topRows(count));
  for (Index site = 0; site < count; ++site) {
    const double misfit = solved(site) * solved(site) / precision(site, site);
    covariance(site, site) += std::pow(errors_us[site] * misfit / 20, 2);
  }
}

}  // namespace detail

/// The cues' regression in the frame of one ear.
class CueRegression {
 public:
  /// `uncoloured_db` is each ear's measurements without the chain's colouring.
  CueRegression(const Prior& prior, const Ears& ears, const std::array<MatrixF, 2>& uncoloured_db,
                const Observations& seen, const MeasuringChain& chain, int side)
      : prior_(&prior), sites_(ears[side].sites), measured_(prior, sites_, seen.size()) {
    const auto read = detail::read_cues(uncoloured_db, ears, seen, side);
    const auto deviation_from = [&](const MatrixF& mean) {
      return detail::stacked(read.values - sites_.read(MatrixF(mean.rightCols(cue_count))));
    };
    MatrixD covariance = convert<double>(measured_.with(measured_, ears[side].among));
    const MatrixD noise = detail::stacked(read.variance);
    for (Index i = 0; i < noise.size(); ++i)
      covariance(i, i) += 0.004 * covariance(i, i) + noise(i);
    // What is left of a colouring or another rig's ways is the same at every direction.
    const double foreign = std::max(chain.coloured, 1 - chain.known_rig);
    for (Index cue = 1; cue < cue_count; ++cue) {
      const Index first = cue * seen.size();
      covariance.block(first, first, seen.size(), seen.size()).array() +=
          foreign * (cue < interaural_cues ? 0.1 : 1);
    }
    detail::discount_strays(covariance, deviation_from(prior.mean(chain.mean_weights, side)),
                            seen.noise.itd_us);
    const Cholesky solver(covariance);

    // The spectra have weighed the rigs' means. Rigs differ in their cues too.
    std::vector<double> evidence;
    for (std::size_t each = 0; each < chain.mean_weights.size(); ++each) {
      const MatrixD deviation = deviation_from(prior.rig_means[each ^ side]);
      const double misfit = solver.solve(deviation).cwiseProduct(deviation).sum();
      // Student's t, as cues have outliers, and tempered, as an unknown rig fits no mean.
      constexpr double freedom = 8;
      const double surprise =
          (freedom + static_cast<double>(deviation.size())) / 2 * std::log1p(misfit / freedom);
      evidence.push_back(std::log(chain.mean_weights[each]) - 0.5 * surprise);
    }
    mean_ = prior.mean(probabilities(evidence), side).rightCols(cue_count);
    solved_ = convert<float>(solver.solve(deviation_from(mean_)));
  }

  /// [targets, cues].
  [[nodiscard]] MatrixF at(const Sites& targets) const {
    const detail::CueCovariance wanted(*prior_, targets, sites_.size());
    const MatrixF deviation = product(wanted.with(measured_, Kernel(targets, sites_)), solved_);
    return targets.read(mean_) +
           MatrixF::Map(deviation.data(), cue_count, targets.size()).transpose();
  }

 private:
  const Prior* prior_;
  Sites sites_;
  detail::CueCovariance measured_;
  MatrixF mean_;    ///< [nodes, cues].
  MatrixF solved_;  ///< The measured deviations times their precision.
};

}  // namespace hrtfup::upsampler

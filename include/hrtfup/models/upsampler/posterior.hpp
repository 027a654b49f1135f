#pragma once

#include <array>
#include <vector>

#include <hrtfup/models/upsampler/cues.hpp>

namespace hrtfup::upsampler {

/// One ear's estimate, seen as a left ear's. All are [targets, bins], in dB.
struct EarEstimate {
  MatrixF expected_db;   ///< The mean, with the chain's level and colouring.
  MatrixF deviation_db;  ///< From that.
  MatrixF linear_db;     ///< The deviation again, by regression on logarithms.
  MatrixF spread_db;     ///< The standard deviation that remains.
};

/// The prior, conditioned on one listener's measurements.
class Posterior {
 public:
  Posterior(const Prior& prior, Observations seen, Index hidden_rig = -1)
      : prior_(&prior),
        seen_(std::move(seen)),
        ears_{Ear(*prior.nodes, seen_, left_ear), Ear(*prior.nodes, seen_, right_ear)} {
    // How noise is read depends on the chain, and the chain on that reading. Two rounds settle it.
    guess_chain(hidden_rig);
    for (int round = 0; round < (seen_.noise.itd_us.isZero() ? 1 : 2); ++round) {
      for (const int side : both_ears) ears_[side].fit(prior, expected_db(side, ears_[side].sites));
      chain_ = infer_chain(prior, ears_, seen_.trusted_bins, hidden_rig);
      mix_means();
    }
    for (const int side : both_ears) {
      deviations_db_[side] = ears_[side].deviation_db(expected_db(side, ears_[side].sites));
      roots_[side] = split_layers(deviations_db_[side], Form::root, seen_.trusted_bins);
      logarithms_[side] = split_layers(deviations_db_[side], Form::logarithm, seen_.trusted_bins);
    }
  }

  [[nodiscard]] const Observations& seen() const { return seen_; }
  [[nodiscard]] const Ear& ear(int side) const { return ears_[side]; }
  [[nodiscard]] const MeasuringChain& chain() const { return chain_; }
  [[nodiscard]] const MatrixF& mean(int side) const { return means_[side]; }
  [[nodiscard]] const MatrixF& measured_deviation_db(int side) const {
    return deviations_db_[side];
  }

  /// `towards` joins the targets to that ear's sites.
  [[nodiscard]] EarEstimate spectra(int side, const Sites& targets, const Kernel& towards) const {
    MatrixC roots = MatrixC::Zero(targets.size(), bins);
    MatrixC logarithms = roots;
    MatrixF variance = MatrixF::Zero(targets.size(), bins);
    for (Index layer = 0; layer < layer_count; ++layer) {
      for (std::size_t band = 0; band < bands().size(); ++band) {
        const BinWeights& share = bands()[band].share;
        const auto prediction = ears_[side].regressions[layer][band].predict(
            {prior_->spectra[layer][band], targets}, towards);
        const auto add = [&](MatrixC& sum, const Layers& measured) {
          add_product(parts(sum).middleCols(2 * share.first, 2 * share.size()),
                      parts(prediction.weights), as_real(share.times(share.of(measured[layer]))));
        };
        add(roots, roots_[side]);
        add(logarithms, logarithms_[side]);
        for (Index target = 0; target < targets.size(); ++target) {
          for (Index i = 0; i < share.size(); ++i) {
            variance(target, share.first + i) += share.weights[i] * prediction.variance[target];
          }
        }
      }
    }
    const auto db_per_unit = static_cast<float>(1 / units_per_db);
    return {expected_db(side, targets), roots.unaryExpr(&root_to_db),
            db_per_unit * logarithms.real(), db_per_unit * (variance / 2).cwiseSqrt()};
  }

  /// [targets, cues], with the left ear as the own. `mirror` gives the place among the targets of
  /// each one's mirror image. Each ear's frame gives an estimate, and their mean is symmetric.
  [[nodiscard]] MatrixF cues(const Sites& targets, const std::vector<Index>& mirror) const {
    std::array<MatrixF, 2> uncoloured_db;
    for (const int side : both_ears) {
      uncoloured_db[side] =
          ears_[side].sites.read(mean(side)).leftCols(bins) + deviations_db_[side];
    }
    std::array<MatrixF, 2> frames;
    parallel_for(2, [&](Index side) {
      frames[side] =
          CueRegression(*prior_, ears_, uncoloured_db, seen_, chain_, static_cast<int>(side))
              .at(targets);
    });
    frames[right_ear].leftCols(interaural_cues) *= -1;
    return (frames[left_ear] + pick_rows(frames[right_ear], mirror)) / 2;
  }

  /// For each direction, how far its worse ear lies from what the others predict. About 1 is usual.
  [[nodiscard]] Eigen::VectorXd misfits() const {
    Eigen::VectorXd worse = Eigen::VectorXd::Zero(seen_.size());
    for (const int side : both_ears) {
      Eigen::VectorXd sum = Eigen::VectorXd::Zero(seen_.size());
      for (Index layer = 0; layer < layer_count; ++layer) {
        for (std::size_t band = 0; band < bands().size(); ++band) {
          const BinWeights& share = bands()[band].share;
          const auto each =
              ears_[side].regressions[layer][band].misfits(share.of(logarithms_[side][layer]));
          for (Index site = 0; site < sum.size(); ++site) sum[site] += each[site];
        }
      }
      worse = worse.cwiseMax(sum / static_cast<double>(layer_count * bands().size()));
    }
    return worse;
  }

 private:
  /// The main rig without colouring, at the level of the measurements.
  void guess_chain(Index hidden_rig) {
    const auto means = detail::candidate_means(prior_->rigs(), hidden_rig);
    std::ranges::transform(means[0], means[1], std::back_inserter(chain_.mean_weights),
                           [](float a, float b) { return (a + b) / 2; });
    mix_means();
    double gain = 0;
    for (const int side : both_ears)
      gain += ears_[side].gain_over(ears_[side].sites.read(mean(side))) / 2;
    chain_.level_db = static_cast<float>(10 * std::log10(gain));
  }

  void mix_means() {
    for (const int side : both_ears) means_[side] = prior_->mean(chain_.mean_weights, side);
  }

  [[nodiscard]] MatrixF expected_db(int side, const Sites& sites) const {
    MatrixF result = sites.read(mean(side)).leftCols(bins).array() + chain_.level_db;
    for (Index site = 0; site < sites.size(); ++site)
      result.row(site) += chain_.colouring_db.row(side);
    return result;
  }

  const Prior* prior_;
  Observations seen_;
  Ears ears_;
  MeasuringChain chain_;
  std::array<MatrixF, 2> means_;

  std::array<MatrixF, 2> deviations_db_;
  std::array<Layers, 2> roots_;
  std::array<Layers, 2> logarithms_;
};

}  // namespace hrtfup::upsampler

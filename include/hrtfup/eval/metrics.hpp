#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <hrtfup/hrtf/analysis.hpp>
#include <hrtfup/hrtf/checks.hpp>
#include <hrtfup/signal/itd.hpp>
#include <hrtfup/sphere/harmonics.hpp>

/// The metrics of the LAP 2024 challenge, task 2, and the cosine score of the DUNet paper.
namespace hrtfup {

/// The frequencies that LSD and the cosine score cover.
struct Band {
  double low_hz = 20;
  double high_hz = 20'000;
};

/// What the metrics see of a set, by direction.
struct Cues {
  Directions directions;
  Eigen::ArrayXd frequencies_hz;
  std::array<MatrixD, 2> spectra_db;  ///< Left, then right: [directions, frequencies].
  Eigen::ArrayXd ild_db;              ///< Broadband, left over right.
  Eigen::ArrayXd itd_us;              ///< In whole samples.

  static Cues of(const HrirSet& set, Band band = {}) {
    const Eigen::ArrayXd hz = bin_frequencies_hz(set.taps(), set.rate_hz);
    const Index first = (hz < band.low_hz).count();
    const Index count = (hz <= band.high_hz).count() - first;
    require(count > 0, "no FFT bin lies between ", band.low_hz, " and ", band.high_hz, " Hz");
    Cues cues{set.directions,
              hz.segment(first, count),
              {MatrixD(set.size(), count), MatrixD(set.size(), count)},
              Eigen::ArrayXd(set.size()),
              Eigen::ArrayXd(set.size())};
    parallel_chunks(set.size(), [&](Chunk chunk) {
      Fft fft(set.taps());
      ItdEstimator estimate_itd(set.taps(), set.rate_hz);
      for (Index row = chunk.begin; row < chunk.end; ++row) {
        const Signal left = set.response(row, left_ear);
        const Signal right = set.response(row, right_ear);
        for (const int ear : both_ears) {
          const Eigen::ArrayXd power = fft.forward(ear == left_ear ? left : right).abs2();
          Eigen::ArrayXd::Map(&cues.spectra_db[ear](row, 0), count) =
              power.segment(first, count).max(1e-30 * power.maxCoeff()).log() *
              (10 / std::numbers::ln10);
        }
        cues.ild_db[row] = 10 * std::log10(left.square().sum() / right.square().sum());
        cues.itd_us[row] =
            1e6 * static_cast<double>(estimate_itd(left, right).whole_samples) / set.rate_hz;
      }
    });
    return cues;
  }
};

/// By direction: the RMS over frequency of the difference in dB, averaged over the ears. The
/// estimate is first raised by `gain_db`.
inline Eigen::ArrayXd spectral_distortion_db(const Cues& truth, const Cues& estimate,
                                             double gain_db = 0) {
  Eigen::ArrayXd lsd_db = Eigen::ArrayXd::Zero(truth.ild_db.size());
  for (const int ear : both_ears) {
    for (Index row = 0; row < lsd_db.size(); ++row) {
      const auto gap = truth.spectra_db[ear].row(row) - estimate.spectra_db[ear].row(row);
      lsd_db[row] += std::sqrt((gap.array() - gain_db).square().mean()) / 2;
    }
  }
  return lsd_db;
}

/// Equation 6 of the DUNet paper: 1 − the cosine between the spherical-harmonic coefficients of the
/// dB spectra, over all bins and both ears. The order is the highest that the directions fix, from
/// 1 to 4, as at that paper's denoiser. Unlike LSD, it changes if both sets get the same gain.
inline double cosine_loss(const Cues& truth, const Cues& estimate) {
  const auto order = static_cast<Index>(std::clamp(std::sqrt(truth.directions.size()) - 1, 1., 4.));
  const MatrixD fit = harmonic_fit(truth.directions, order);
  double shared = 0;
  double truth_energy = 0;
  double estimate_energy = 0;
  for (const int ear : both_ears) {
    const MatrixD expected = product(fit, truth.spectra_db[ear]);
    const MatrixD actual = product(fit, estimate.spectra_db[ear]);
    shared += expected.cwiseProduct(actual).sum();
    truth_energy += expected.squaredNorm();
    estimate_energy += actual.squaredNorm();
  }
  if (truth_energy * estimate_energy == 0) return truth_energy == estimate_energy ? 0 : 1;
  return std::max(0.0, 1 - shared / std::sqrt(truth_energy * estimate_energy));
}

/// The first three are unweighted means over directions, measured ones included.
struct Scores {
  double lsd_db;
  double ild_db;  ///< Of the absolute error.
  double itd_us;  ///< Of the absolute error.
  double cosine_loss;
  Index directions;
};

/// The cues are at the same directions and frequencies.
inline Scores score(const Cues& truth, const Cues& estimate) {
  return {spectral_distortion_db(truth, estimate).mean(),
          (truth.ild_db - estimate.ild_db).abs().mean(),
          (truth.itd_us - estimate.itd_us).abs().mean(), cosine_loss(truth, estimate),
          truth.ild_db.size()};
}

/// Two checked sets with the same directions, rate and length.
struct MatchedSets {
  HrirSet truth;
  HrirSet estimate;
};

/// Keeps each direction of `truth` that `estimate` has.
inline MatchedSets match_sets(HrirSet truth, HrirSet estimate, const Notify& notify = {}) {
  concerning("the truth", [&] { check_form(truth); });
  concerning("the estimate", [&] { check_form(estimate); });
  require(truth.rate_hz == estimate.rate_hz, "the sample rates differ: ", truth.rate_hz, " and ",
          estimate.rate_hz, " Hz; compare files of one rate");
  const NeighbourSearch search(estimate.directions);
  std::vector<Index> truth_rows;
  std::vector<Index> estimate_rows;
  for (Index row = 0; row < truth.size(); ++row) {
    const Direction& direction = truth.directions[row];
    const auto same = search.nearest(direction, 1, same_direction_deg);
    if (same.empty()) continue;
    // A direction that both list several times, as poles often are, pairs up row by row.
    const bool in_step = row < estimate.size() && estimate.directions[row] == direction;
    truth_rows.push_back(row);
    estimate_rows.push_back(in_step ? row : same.front().index);
  }
  constexpr auto remedy = "; upsample with the truth's file as --grid";
  require(!truth_rows.empty(), "the two have no direction in common", remedy);
  if (std::ssize(truth_rows) < truth.size()) {
    tell(notify, "only ", truth_rows.size(), " of the truth's ", truth.size(),
         " directions are in the estimate, and only those are scored", remedy);
  }
  if (truth_rows != indices(truth.size())) truth = truth.select(truth_rows);
  if (estimate_rows != indices(estimate.size())) estimate = estimate.select(estimate_rows);
  concerning("the truth", [&] { check_audible(truth); });
  concerning("the estimate", [&] { check_audible(estimate); });
  if (truth.taps() != estimate.taps()) {
    tell(notify, "the lengths differ (", truth.taps(), " and ", estimate.taps(),
         " taps); the shorter is padded with zeros");
    truth.pad_to(estimate.taps());
    estimate.pad_to(truth.taps());
  }
  return {std::move(truth), std::move(estimate)};
}

inline Scores evaluate(const MatchedSets& sets, Band band = {}) {
  return score(Cues::of(sets.truth, band), Cues::of(sets.estimate, band));
}

/// Scores `estimate` at each direction of `truth` that it has.
inline Scores evaluate(const HrirSet& truth, const HrirSet& estimate, Band band = {},
                       const Notify& notify = {}) {
  return evaluate(match_sets(truth, estimate, notify), band);
}

}  // namespace hrtfup

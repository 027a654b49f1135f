#pragma once

#include <vector>

#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/models/bands.hpp>
#include <hrtfup/models/layout_frame.hpp>

/// Linear maps from a listener's deviation at a layout to their deviation on the whole grid,
/// fitted in closed form on the training listeners.
namespace hrtfup {

/// A training listener, and what one measurement at the layout showed of them. A listener may be
/// sighted many times, each in other noise.
struct Sighting {
  const Hrtf* truth;
  LayoutFrame::Deviation seen;
};

namespace detail {

/// Each listener once, without noise and in every bin.
inline std::vector<Sighting> exact_sightings(const std::vector<Hrtf>& population,
                                             const LayoutFrame& frame) {
  std::vector<Sighting> sightings;
  sightings.reserve(population.size());
  for (const Hrtf& each : population) {
    sightings.push_back({&each, frame.deviation(each.select(frame.rows()), model_axis::bins)});
  }
  return sightings;
}

/// Sums of products of deviations, and the regression that follows from them.
class Covariances {
 public:
  explicit Covariances(const LayoutFrame& frame)
      : frame_(&frame),
        cross_(MatrixF::Zero(frame.mean().size(), std::ssize(frame.rows()))),
        among_(MatrixF::Zero(cross_.cols(), cross_.cols())) {}

  /// A column for each sample: its truth on the grid, what was seen of it, and that times its
  /// weight.
  void add(const MatrixF& truth, const MatrixF& seen, const MatrixF& weighted) {
    hrtfup::add_product(cross_, truth, weighted.transpose());
    hrtfup::add_product(among_, seen, weighted.transpose());
  }

  /// [grid, layout].
  [[nodiscard]] MatrixF regression_weights() const {
    const MatrixD cross = damped(cross_, frame_->grid());
    MatrixD among = damped(among_, frame_->layout());
    const double nugget = 0.005 * among.trace() / static_cast<double>(among.rows()) + 1e-6;
    for (Index i = 0; i < among.rows(); ++i) among(i, i) += nugget;
    return convert<float, double>(Cholesky(among).solve(cross.transpose()).transpose());
  }

 private:
  /// Few listeners give chance correlations between distant directions.
  [[nodiscard]] MatrixD damped(const MatrixF& covariance, const Directions& rows) const {
    MatrixD result = chords(points_of(rows), points_of(frame_->layout()));
    for (Index i = 0; i < result.size(); ++i)
      result(i) = covariance(i) * (0.7 + 0.3 * std::exp(-result(i)));
    return result;
  }

  const LayoutFrame* frame_;
  MatrixF cross_;  ///< [grid, layout].
  MatrixF among_;  ///< [layout, layout].
};

}  // namespace detail

/// The dense ITD from the measured ones. The papers learn no ITD.
class ItdRegression {
 public:
  ItdRegression(const std::vector<Hrtf>& population, const LayoutFrame& frame)
      : ItdRegression(detail::exact_sightings(population, frame), frame) {}

  ItdRegression(const std::vector<Sighting>& sightings, const LayoutFrame& frame) {
    MatrixF truth(frame.mean().size(), sightings.size());
    MatrixF seen(frame.rows().size(), sightings.size());
    for (Index each = 0; each < truth.cols(); ++each) {
      truth.col(each) = sightings[each].truth->itd_us - frame.mean().itd_us;
      seen.col(each) = sightings[each].seen.hrtf.itd_us;
    }
    detail::Covariances covariances(frame);
    covariances.add(truth, seen, seen);
    weights_ = covariances.regression_weights();
  }

  ItdRegression(const ModelFile& file, const LayoutFrame& frame)
      : weights_(file.matrix("itd", frame.mean().size(), std::ssize(frame.rows()))) {}

  void store(ModelFile& file) const { file.put("itd", weights_); }

  Eigen::VectorXf operator()(const Hrtf& deviation) const {
    return product(weights_, deviation.itd_us);
  }

 private:
  MatrixF weights_;
};

/// A skip around a network: one matrix for each ear and frequency band.
class LinearSkip {
 public:
  LinearSkip(const std::vector<Hrtf>& population, const LayoutFrame& frame)
      : LinearSkip(detail::exact_sightings(population, frame), frame) {}

  LinearSkip(const std::vector<Sighting>& sightings, const LayoutFrame& frame)
      : weights_(2 * bands().size()) {
    parallel_for(std::ssize(weights_), [&](Index number) {
      const Index ear = number % 2;
      const BinWeights& window = bands()[number / 2].window;
      detail::Covariances covariances(frame);
      const MatrixF mean = window.of(frame.mean().magnitude_db[ear]);
      for (const auto& [truth, seen] : sightings) {
        const auto own = truth->magnitude_db[ear].middleCols(window.first, window.size());
        const MatrixF deviation = (own - mean).array() - seen.level_db;
        const MatrixF at_layout = window.of(seen.hrtf.magnitude_db[ear]);
        covariances.add(deviation, at_layout, window.times(at_layout));
      }
      weights_[number] = covariances.regression_weights();
    });
  }

  LinearSkip(const ModelFile& file, const LayoutFrame& frame) {
    for (std::size_t number = 0; number < 2 * bands().size(); ++number) {
      weights_.push_back(file.matrix(name(number), frame.mean().size(), std::ssize(frame.rows())));
    }
  }

  void store(ModelFile& file) const {
    for (std::size_t number = 0; number < weights_.size(); ++number)
      file.put(name(number), weights_[number]);
  }

  /// Calls `visit(ear, share, weights)` with each band's bins and its [grid, layout] matrix.
  template <class Visit>
  void for_each_band(const Visit& visit) const {
    for (Index number = 0; number < std::ssize(weights_); ++number) {
      visit(number % 2, bands()[number / 2].share, weights_[number]);
    }
  }

  /// Adds its estimate to `dense`: [grid, left bins | right bins].
  void add_to(MatrixF& dense, const Hrtf& deviation) const {
    for_each_band([&](Index ear, const BinWeights& share, const MatrixF& weights) {
      add_product(dense.middleCols(ear * model_axis::bins + share.first, share.size()), weights,
                  share.times(share.of(deviation.magnitude_db[ear])));
    });
  }

 private:
  static const std::vector<FrequencyBand>& bands() {
    static const auto all = frequency_bands(model_axis::bins, 2.5);
    return all;
  }

  static std::string name(std::size_t number) {
    return text("skip.", number / 2, '.', ear_name(static_cast<int>(number % 2)));
  }

  std::vector<MatrixF> weights_;  ///< By band, then ear.
};

}  // namespace hrtfup

#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <hrtfup/hrtf/noisy.hpp>
#include <hrtfup/models/spectral_filter.hpp>

namespace hrtfup::cascade {

/// What measuring `clean` in noise would show; both are on the models' axis. The noise is added to
/// responses synthesised from `clean`, so mirrored, scaled and regridded listeners have them too.
/// Noise of random phase spoils a magnitude alike whatever the response's own phase.
inline Hrtf measured_in_noise(Hrtf clean, const Noise& noise, Random& random) {
  constexpr Index taps = 2 * model_axis::bins;
  const Eigen::ArrayXd from_dc = bin_frequencies_hz(taps, taps) - 1;
  for (MatrixF& ear : clean.magnitude_db) ear = read_between_bins(ear, from_dc);
  Hrtf noisy =
      analyse(with_noise(synthesise(clean, taps, taps * model_axis::step_hz), noise, random));
  for (MatrixF& ear : noisy.magnitude_db) ear = MatrixF(ear.rightCols(model_axis::bins));
  return noisy;
}

/// [directions, channels].
inline MatrixF channels_of(const Hrtf& hrtf) {
  MatrixF spectra(hrtf.size(), channels);
  for (const int ear : both_ears) {
    spectra.middleCols(ear * bins, bins) = hrtf.magnitude_db[ear].middleCols(0, bins);
  }
  return spectra;
}

/// A listener's noisy measurements, ready for the networks.
struct Observation {
  MatrixF noisy;     ///< [layout, channels].
  MatrixF filtered;  ///< The same after the `SpectralFilter`, if the model has one.
  float level_db;
  Eigen::VectorXf itd_us;  ///< On the grid.
};

/// The parts of a cascade that are fitted in closed form, before its networks learn anything.
///
/// The networks' spectra are relative to the listener's level and, with `Sizes::skip`, to the
/// population's mean too.
class Frame {
 public:
  /// `population` shares one grid.
  Frame(Kind kind, bool skip, const std::vector<Hrtf>& population, const Directions& layout,
        const Noise& noise, Random& random)
      : skips_(skip), layout_(population, layout) {
    constexpr Index takes = 8;  // of each listener
    std::vector<Hrtf> noisy;
    for (Index take = 0; take < takes; ++take) {
      for (const Hrtf& each : population) {
        noisy.push_back(measured_in_noise(each.select(layout_.rows()), noise, random));
      }
    }
    bias_db_ = LayoutFrame(noisy, layout_.layout()).mean().table() - mean_at_layout().table();
    bias_db_.rightCols(1).setZero();  // the ITD's errors are outliers, not a bias

    std::vector<Sighting> sightings;
    for (std::size_t each = 0; each < noisy.size(); ++each) {
      sightings.push_back({&population[each % population.size()], deviation(noisy[each], bins)});
    }
    itd_.emplace(sightings, layout_);
    if (skip && kind.denoises) {
      filter_.emplace(sightings, layout_);
      parallel_for(std::ssize(sightings), [&](Index each) {
        sightings[each].seen.hrtf = (*filter_)(sightings[each].seen.hrtf);
      });
    }
    if (skip && kind.upsamples) spread_.emplace(sightings, layout_);
  }

  Frame(Kind kind, bool skip, const ModelFile& file)
      : skips_(skip),
        layout_(file),
        bias_db_(file.matrix("bias", std::ssize(layout_.rows()), 2 * model_axis::bins + 1)),
        itd_(std::in_place, file, layout_) {
    if (skip && kind.denoises) filter_.emplace(file, layout_);
    if (skip && kind.upsamples) spread_.emplace(file, layout_);
  }

  void store(ModelFile& file) const {
    layout_.store(file);
    file.put("bias", bias_db_);
    itd_->store(file);
    if (filter_) filter_->store(file);
    if (spread_) spread_->store(file);
  }

  [[nodiscard]] const LayoutFrame& layout() const { return layout_; }
  [[nodiscard]] const std::optional<LinearSkip>& spread() const { return spread_; }

  [[nodiscard]] Observation observe(const Hrtf& at_layout, Index trusted_bins) const {
    const auto [seen, level_db] = deviation(at_layout, trusted_bins);
    Observation result{channels_of(seen), filter_ ? channels_of((*filter_)(seen)) : MatrixF(),
                       level_db, layout_.mean().itd_us + (*itd_)(seen)};
    if (!skips_) {
      result.noisy +=
          channels_of(mean_at_layout()) + channels_of(Hrtf::from_table(seen.directions, bias_db_));
    }
    return result;
  }

  /// What the networks' spectra are relative to: [grid, channels].
  [[nodiscard]] MatrixF origin_db(float level_db) const {
    MatrixF origin = MatrixF::Constant(layout_.mean().size(), channels, level_db);
    if (skips_) origin += channels_of(layout_.mean());
    return origin;
  }

  /// The listener on the grid, from the networks' `spectra` there.
  [[nodiscard]] Hrtf listener(const Observation& seen, const MatrixF& spectra) const {
    const MatrixF absolute = spectra + origin_db(seen.level_db);
    Hrtf hrtf = layout_.mean();
    hrtf.add_level(seen.level_db);
    hrtf.itd_us = seen.itd_us;
    for (const int ear : both_ears) {
      hrtf.magnitude_db[ear].middleCols(0, bins) = absolute.middleCols(ear * bins, bins);
    }
    return hrtf;
  }

 private:
  [[nodiscard]] Hrtf mean_at_layout() const { return layout_.mean().select(layout_.rows()); }

  /// From the mean of noisy listeners. Noise can move the ITD estimator's peak by a millisecond,
  /// so an ITD counts only as far from the mean as heads go.
  [[nodiscard]] LayoutFrame::Deviation deviation(const Hrtf& at_layout, Index trusted_bins) const {
    constexpr float reach_us = 150;
    auto found = layout_.deviation(
        Hrtf::from_table(at_layout.directions, at_layout.table() - bias_db_), trusted_bins);
    for (float& itd_us : found.hrtf.itd_us) itd_us = std::clamp(itd_us, -reach_us, reach_us);
    return found;
  }

  bool skips_;
  LayoutFrame layout_;
  MatrixF bias_db_;  ///< What noise adds to the mean at the layout, as an `Hrtf::table`.
  std::optional<ItdRegression> itd_;
  std::optional<SpectralFilter> filter_;
  std::optional<LinearSkip> spread_;
};

}  // namespace hrtfup::cascade

#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hrtfup/hrtf/measurements.hpp>
#include <hrtfup/models/upsampler/anchors.hpp>
#include <hrtfup/models/upsampler/posterior.hpp>

/// Decides which of a user's measurements the estimate rests on.
namespace hrtfup::upsampler {

/// The regression is cubic, so it sees at most about this many directions. The others reach the
/// result through local interpolation.
inline constexpr Index max_sites = 160;

/// A few silent takes are left out. More than that are no accident, and `measure` refuses them.
inline HrirSet without_silence(HrirSet set, const Notify& notify) {
  check_form(set);
  std::vector<Index> audible;
  Directions silent;
  for (Index row = 0; row < set.size(); ++row) {
    if (set.ears[left_ear].row(row).isZero(0) || set.ears[right_ear].row(row).isZero(0)) {
      silent.push_back(set.directions[row]);
    } else {
      audible.push_back(row);
    }
  }
  if (silent.empty() || 4 * std::ssize(silent) > set.size()) return set;
  tell(notify, "leaving out ", describe(silent), ": an ear is silent; measure there again");
  return set.select(audible);
}

inline void report_noise(const NoiseSurvey& survey, const Directions& directions,
                         const Notify& notify) {
  const std::vector<Index> rows = survey.noisy_rows();
  if (rows.empty()) return;
  const bool is_general = 2 * rows.size() > directions.size();
  const bool is_bass =
      std::ranges::all_of(rows, [&](Index row) { return survey.reach(row) == NoiseReach::bass; });
  tell(notify, "found noise", is_bass ? " in the bass," : "", " at an SNR of about ",
       std::lround(median(pick_rows(survey.snrs_db, rows))), " dB",
       is_general ? "" : " at " + describe(pick(directions, rows)),
       "; it is filtered out and allowed for");
}

/// By row of the measurements. Filtering out bass noise shifts an ITD too. So if the ITDs as
/// measured lie within that doubt of the filtered ones, they take their place in `seen`.
inline std::vector<Kept> what_to_keep(const Measurements& measured, const NoiseSurvey& survey,
                                      Observations& seen) {
  const NeighbourSearch takes(measured.responses.directions);
  const Eigen::VectorXf& raw_us = measured.on_model_axis.itd_us;
  std::vector<Kept> kept(seen.size(), Kept::all);
  float excess_us = 0;
  for (Index row = 0; row < seen.size(); ++row) {
    if (seen.is_clean(row)) continue;
    const Index take = takes.nearest(measured.directions()[row]).index;
    kept[row] = survey.reach(take) == NoiseReach::bass ? Kept::treble : Kept::clear_bins;
    if (kept[row] == Kept::treble)
      excess_us += std::abs(raw_us[row] - seen.values.itd_us[row]) - 2 * seen.noise.itd_us[row];
  }
  if (excess_us >= 0) return kept;
  for (const Index row : rows_keeping(kept, Kept::treble, Kept::treble)) {
    kept[row] = Kept::timing;
    seen.values.itd_us[row] = raw_us[row];
  }
  return kept;
}

struct Conditioned {
  Posterior posterior;
  std::vector<Kept> kept;  ///< By row of the measurements.
};

/// The prior conditioned on all but the ruined directions, which fit the others many times worse
/// than is usual.
inline Conditioned condition(const Prior& prior, const Measurements& measured,
                             const Notify& notify) {
  const NoiseSurvey survey(measured.responses);
  report_noise(survey, measured.responses.directions, notify);
  Observations all = survey.noisy_rows().empty()
                         ? Observations::exact(measured.on_model_axis, measured.trusted_bins())
                         : observe(measured.responses, survey);
  std::vector<Index> used = spread_subset(all.values.directions, max_sites);
  std::vector<Kept> kept = what_to_keep(measured, survey, all);

  constexpr Index least_to_judge = 5;
  constexpr double ruined_ratio = 15;
  for (Index chances = std::min<Index>(4, std::ssize(used) / least_to_judge);; --chances) {
    Posterior posterior(prior, all.select(used));
    const Eigen::VectorXd misfits = posterior.misfits();
    Index worst = 0;
    if (chances == 0 || misfits.maxCoeff(&worst) < ruined_ratio * std::max(median(misfits), 1.0)) {
      return {std::move(posterior), kept};
    }
    tell(
        notify, "leaving out ", all.values.directions[used[worst]],
        ": it does not fit the other directions, as after a cough or a click; measure there again");
    kept[used[worst]] = Kept::nothing;
    used.erase(used.begin() + worst);
  }
}

}  // namespace hrtfup::upsampler

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <hrtfup/hrtf/completion.hpp>
#include <hrtfup/hrtf/noise_floor.hpp>

namespace hrtfup::upsampler {

/// What the result keeps of a measured direction. Each includes the one before.
enum class Kept : std::uint8_t {
  nothing,
  clear_bins,  ///< The frequencies that stand clear of the noise.
  treble,      ///< Everything above the bass, where the noise is.
  timing,
  all
};

inline std::vector<Index> rows_keeping(const std::vector<Kept>& kept, Kept least, Kept most) {
  std::vector<Index> rows = indices(std::ssize(kept));
  std::erase_if(rows, [&](Index row) { return kept[row] < least || kept[row] > most; });
  return rows;
}

/// What the result must pass through, on the input's own bins. The estimate stands in for whatever
/// is not kept, so rumble or hum costs a measurement only its bass.
inline Hrtf anchors(const Hrtf& estimate, const Measurements& measured,
                    const std::vector<Kept>& kept) {
  const std::vector<Index> used = rows_keeping(kept, Kept::clear_bins, Kept::all);
  const std::vector<Index> noisy = rows_keeping(kept, Kept::clear_bins, Kept::timing);
  if (noisy.empty()) return measured.on_own_bins.select(used);
  constexpr float clear_db = 20;
  const Eigen::ArrayXd hz = bin_frequencies_hz(measured.taps, measured.rate_hz);
  const Hrtf guess = hrtfup::detail::to_own_bins(
      regrid(estimate, pick(measured.directions(), noisy)), hz, measured.trusted_bins());
  const NeighbourSearch takes(measured.responses.directions);
  Hrtf result = measured.on_own_bins;
  parallel_for(guess.size(), [&](Index row) {
    if (kept[noisy[row]] < Kept::timing) result.itd_us[noisy[row]] = guess.itd_us[row];
    const Index take = takes.nearest(guess.directions[row]).index;
    for (const int ear : both_ears) {
      MatrixF floor_db(1, model_axis::bins);
      set_db(floor_db, 0,
             noise_spectrum(measured.responses.response(take, ear), measured.rate_hz) *
                 static_cast<double>(measured.taps));
      floor_db = read_between_bins(floor_db, hz / model_axis::step_hz - 1);
      for (Index bin = 0; bin < hz.size(); ++bin) {
        float& level_db = result.magnitude_db[ear](noisy[row], bin);
        const float guess_db = guess.magnitude_db[ear](row, bin);
        const float margin_db = std::min(level_db, guess_db) - floor_db(0, bin);
        double share = 1 / (1 + std::pow(10.0, (clear_db - margin_db) / 5));
        if (kept[noisy[row]] >= Kept::treble)
          share = std::max(share, smooth_step(hz[bin], bass_hz, 2 * bass_hz));
        level_db = guess_db + static_cast<float>(share) * (level_db - guess_db);
      }
    }
  });
  return result.select(used);
}

}  // namespace hrtfup::upsampler

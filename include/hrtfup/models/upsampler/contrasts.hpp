#pragma once

#include <cmath>

#include <hrtfup/models/upsampler/spectral_layers.hpp>

/// A few differences in level that say how large a head is and how it sat. The spectra's regression
/// takes one ear and band at a time, so it cannot see these.
namespace hrtfup::upsampler {

inline constexpr Index contrast_count = 5;

/// The cues are the ITD in µs, then the contrasts in dB.
inline constexpr Index cue_count = 1 + contrast_count;

/// The first few cues change sign if the ears change places. The rest stay.
inline constexpr Index interaural_cues = 4;

/// The energy of `count` bins of a row.
inline float energy_db(const MatrixF& magnitude_db, Index row, Index first = 0,
                       Index count = bins) {
  constexpr auto to_nepers = static_cast<float>(2 * nepers_per_db);
  double energy = 0;
  for (Index bin = first; bin < first + count; ++bin)
    energy += std::exp(to_nepers * static_cast<double>(magnitude_db(row, bin)));
  return static_cast<float>(std::log(energy)) / to_nepers;
}

/// [directions, contrasts], from both ears' spectra of the same sources.
inline MatrixF contrasts_db(const MatrixF& own_db, const MatrixF& other_db) {
  MatrixF result(own_db.rows(), contrast_count);
  for (Index row = 0; row < result.rows(); ++row) {
    const auto between = [&](Index first, Index end) {
      return energy_db(own_db, row, first, end - first) -
             energy_db(other_db, row, first, end - first);
    };
    const auto both = [&](Index first, Index end) {
      return (energy_db(own_db, row, first, end - first) +
              energy_db(other_db, row, first, end - first)) /
             2;
    };
    result(row, 0) = between(0, bins);             // the broadband ILD
    result(row, 1) = between(0, 6);                // the ILD up to 1 kHz
    result(row, 2) = between(6, 17);               // and from there to 3 kHz
    result(row, 3) = both(0, 6) - both(6, 17);     // where the head begins to reflect
    result(row, 4) = both(12, 23) - both(26, 36);  // where the concha resonates: 3 or 5 kHz
  }
  return result;
}

}  // namespace hrtfup::upsampler

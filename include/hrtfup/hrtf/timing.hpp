#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include <hrtfup/hrtf/checks.hpp>
#include <hrtfup/signal/window.hpp>

/// Puts right responses that start before their first sample, or last long past the head.
namespace hrtfup {

/// Responses made from spectra often start before sample 0, so that their onset sits at the end.
/// If so, rotates all of them alike to end in their quietest stretch, and returns true.
inline bool unwrap_onsets(HrirSet& set) {
  const Index taps = set.taps();
  const Index stretch = taps / 8;
  // Of each eighth, counted back from the end. The difference over two samples leaves out hum, and
  // a fractional delay's ringing at half the sample rate.
  std::array<double, 8> energies{};
  for (Index row = 0; row < set.size(); ++row) {
    for (const int ear : both_ears) {
      for (Index back = 0; back < std::min(8 * stretch, taps - 2); ++back) {
        const double* const sample = &set.ears[ear](row, taps - 1 - back);
        energies[back / stretch] += std::pow(sample[0] - sample[-2], 2);
      }
    }
  }
  const Index quietest = std::ranges::min_element(energies) - energies.begin();
  const double total = std::accumulate(energies.begin(), energies.end(), 0.0);
  if (energies[0] <= 0.01 * total || energies[0] < 8 * energies[quietest]) return false;
  const Index moved = std::min(quietest * stretch, taps / 2);
  for (MatrixD& ear : set.ears) {
    for (double* row = ear.data(); row < ear.data() + ear.size(); row += taps) {
      std::rotate(row, row + taps - moved, row + taps);
    }
  }
  return true;
}

/// A head falls quiet 5 ms after the first arrival. If a twentieth of the energy comes later, and
/// dies away as noise would not, fades each response out by then and returns true.
inline bool cut_rooms(HrirSet& set) {
  const Index direct = samples_in(0.005, set.rate_hz);
  if (set.taps() < 4 * direct) return false;
  std::vector<Index> ends;
  std::array<double, 2> late_shares{};  // of the energy, in each half of what follows
  for (Index row = 0; row < set.size(); ++row) {
    const Signal power =
        set.response(row, left_ear).square() + set.response(row, right_ear).square();
    ends.push_back(std::min(first_reaching(power, 1.0 / 16) + direct, set.taps()));
    const Index half = (set.taps() - ends.back()) / 2;
    const double energy = power.sum();
    if (energy == 0) continue;
    late_shares[0] += power.segment(ends.back(), half).sum() / energy;
    late_shares[1] += power.segment(ends.back() + half, half).sum() / energy;
  }
  if (late_shares[0] < 0.05 * static_cast<double>(set.size()) ||
      late_shares[0] < 2.5 * late_shares[1]) {
    return false;
  }
  for (Index row = 0; row < set.size(); ++row) {
    for (const int ear : both_ears) {
      const Signal kept = faded(excerpt(set.response(row, ear), 0, ends[row]), 0, direct / 3);
      set.set_response(row, ear, excerpt(kept, 0, set.taps()));
    }
  }
  return true;
}

}  // namespace hrtfup

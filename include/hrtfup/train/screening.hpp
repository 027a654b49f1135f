#pragma once

#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <hrtfup/hrtf/database.hpp>

namespace hrtfup {

/// Each listener's mean absolute difference from the database's median listener.
struct Departures {
  Eigen::VectorXd itd_us;
  Eigen::VectorXd spectrum_db;
};

inline Departures departures(const Database& database) {
  const Directions& grid = database.listeners.front().hrtf.directions;
  const Directions probes = pick(grid, spread_subset(grid, 200));
  const Index count = std::ssize(database.listeners);
  constexpr Index trusted = model_axis::trusted_bins(44100);
  MatrixF values(count, std::ssize(probes) * (2 * model_axis::bins + 1));
  for (Index each = 0; each < count; ++each) {
    const MatrixF table = regrid(database.listeners[each].hrtf, probes).table();
    std::ranges::copy(elements(table), &values(each, 0));
  }
  Departures found{Eigen::VectorXd::Zero(count), Eigen::VectorXd::Zero(count)};
  const auto directions = static_cast<double>(probes.size());
  Eigen::VectorXd seen(count);
  for (Index column = 0; column < values.cols(); ++column) {
    const Index place = column % (2 * model_axis::bins + 1);
    const bool is_itd = place == 2 * model_axis::bins;
    if (!is_itd && place % model_axis::bins >= trusted) continue;
    for (Index each = 0; each < count; ++each) seen[each] = values(each, column);
    const double usual = median(seen);
    Eigen::VectorXd& sums = is_itd ? found.itd_us : found.spectrum_db;
    const double terms = is_itd ? directions : directions * 2 * trusted;
    for (Index each = 0; each < count; ++each) sums[each] += std::abs(seen[each] - usual) / terms;
  }
  return found;
}

/// Names and removes faulty measurements: those several times farther from their database's median
/// than is usual there. A second copy of a listener goes too, as it would leak into validation.
inline void screen(std::vector<Database>& databases, const Notify& notify = {}) {
  std::set<std::string> seen;
  for (Database& database : databases) {
    if (database.listeners.empty()) continue;
    const Departures found = departures(database);
    // The floors keep a few near-identical listeners from making every other one look faulty.
    const double usual_us = std::max(median(found.itd_us), 15.0);
    const double usual_db = std::max(median(found.spectrum_db), 2.5);
    std::vector<Listener> kept;
    for (Index each = 0; each < found.itd_us.size(); ++each) {
      Listener& listener = database.listeners[each];
      if (!seen.insert(listener.fingerprint).second) {
        tell(notify, "leaving out ", listener.name, ": it repeats another file");
      } else if (found.itd_us[each] > 4 * usual_us) {
        tell(notify, "leaving out ", listener.name, ": its ITD is ",
             std::lround(found.itd_us[each]), " µs from the others', where ", std::lround(usual_us),
             " is usual");
      } else if (found.spectrum_db[each] > 2.5 * usual_db) {
        tell(notify, "leaving out ", listener.name, ": its spectra are ",
             std::lround(found.spectrum_db[each]), " dB from the others', where ",
             std::lround(usual_db), " is usual");
      } else {
        kept.push_back(std::move(listener));
      }
    }
    database.listeners = std::move(kept);
  }
  std::erase_if(databases, [](const Database& database) { return database.listeners.empty(); });
}

}  // namespace hrtfup
